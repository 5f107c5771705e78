#include "render/text/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace fabmark {

void Progress::show(double share_done, std::string_view detail) {
  using namespace std::chrono_literals;
  constexpr int kBarWidth = 24;
  const auto now = std::chrono::steady_clock::now();
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  share_done = std::clamp(share_done, 0.0, 1.0);
  if (on_terminal_) {
    const std::string bar(static_cast<std::size_t>(share_done * kBarWidth), '#');
    fmt::print(stderr, "\r[{:.<{}}] {:3.0f}% {:.0f} s, {}\033[K", bar, kBarWidth, 100 * share_done, elapsed,
               detail);
    drawn_ = true;
    next_ = now + 200ms;
  } else {
    fmt::print(stderr, "{:3.0f}% after {:.0f} s, {}\n", 100 * share_done, elapsed, detail);
    // Ever rarer, so that a long job's log stays short.
    next_ = now + std::max<std::chrono::nanoseconds>(2s, (now - start_) / 4);
  }
}

void Progress::clear() {
  if (std::exchange(drawn_, false)) fmt::print(stderr, "\r\033[K");
}

}  // namespace fabmark

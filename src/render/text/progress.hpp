#pragma once

#include <chrono>
#include <string_view>

namespace fabmark {

// Progress on standard error: a bar that redraws itself on a terminal, an occasional plain line elsewhere.
class Progress {
 public:
  explicit Progress(bool on_terminal) : on_terminal_(on_terminal) {}

  bool is_due() const { return std::chrono::steady_clock::now() >= next_; }
  void show(double share_done, std::string_view detail);
  // Removes the bar, so that other text can follow.
  void clear();

 private:
  bool on_terminal_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point next_ = start_;
};

}  // namespace fabmark

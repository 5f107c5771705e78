#pragma once

#include "benchmarks/benchmark.hpp"
#include "fabmark/message.hpp"

namespace fabmark {

inline constexpr OwnAxis kProgressAxis{
    .name = "progress",
    .help = "How a layer waits: spin briefly and then sleep, spin, or sleep",
    .values = "adaptive,poll,event"};
inline constexpr std::array kProgressAxes{&kProgressAxis};

inline coro::Progress progress_of(const Spec& spec) {
  const std::string& name = spec.value_of(kProgressAxis);
  return name == "poll"    ? coro::Progress::poll
         : name == "event" ? coro::Progress::event
                           : coro::Progress::adaptive;
}

// A team's one `Thing` for each way of waiting.
template <class Thing>
class ByProgress {
 public:
  explicit ByProgress(Venue& venue) : comm_(venue.comm) {}
  Thing& at(coro::Progress progress) { return things_.try_emplace(progress, comm_, progress).first->second; }

 private:
  MPI_Comm comm_;
  std::map<coro::Progress, Thing> things_;
};

}  // namespace fabmark

#include "measure/clock.hpp"

#include <vector>

#include "stats/quantiles.hpp"

namespace fabmark {

double clock_cost_ns() {
  static const double cost = [] {
    constexpr int kReads = 32;
    std::vector<double> costs(15);
    for (double& one : costs) {
      const Nanoseconds start = now();
      Nanoseconds end = start;
      for (int i = 0; i < kReads; ++i) end = now();
      one = static_cast<double>(end - start) / kReads;
    }
    return median(costs);
  }();
  return cost;
}

void SharedClock::observe(Nanoseconds local, Nanoseconds shared) {
  // Long enough that the error of an offset is a small drift, and short enough to follow NTP's corrections.
  constexpr Nanoseconds kShortestBaseline = 10 * kMillisecond;
  constexpr Nanoseconds kBaseline = kSecond;

  latest_ = {local, shared - local};
  if (!observed_) anchor_ = next_anchor_ = latest_;
  observed_ = true;
  if (local - next_anchor_.local > kBaseline) {
    anchor_ = next_anchor_;
    next_anchor_ = latest_;
  }
  if (const Nanoseconds baseline = local - anchor_.local; baseline > kShortestBaseline) {
    drift_ = static_cast<double>(latest_.offset - anchor_.offset) / static_cast<double>(baseline);
  }
}

}  // namespace fabmark

#include "measure/clock_gaps.hpp"

#include <algorithm>
#include <ranges>

namespace fabmark {

Nanoseconds estimate_unaccounted_ns(std::span<const TeamTiming> timings) {
  constexpr Nanoseconds kMinSuspectNs = 50 * kMicrosecond;
  constexpr Nanoseconds kMinGapNs = 20 * kMicrosecond;  // longer than a timer interrupt
  constexpr Nanoseconds kSpinNs = 3 * kMillisecond;
  if (timings.empty()) return 0;
  const auto durations_ns = timings | std::views::transform([](const TeamTiming& timing) {
                              return timing.last_end - timing.first_begin;
                            });
  const auto [min_ns, max_ns] = std::ranges::minmax(durations_ns);
  if (max_ns < 2 * min_ns + kMinSuspectNs) return 0;

  const Nanoseconds start = now();
  Nanoseconds previous = start;
  Nanoseconds gaps_ns = 0;
  while (previous - start < kSpinNs) {
    const Nanoseconds time = now();
    if (time - previous >= kMinGapNs) gaps_ns += time - previous;
    previous = time;
  }
  const double gap_fraction = static_cast<double>(gaps_ns) / static_cast<double>(previous - start);
  return static_cast<Nanoseconds>(gap_fraction *
                                  static_cast<double>(timings.back().last_end - timings.front().first_begin));
}

}  // namespace fabmark

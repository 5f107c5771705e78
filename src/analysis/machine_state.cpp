#include "analysis/machine_state.hpp"

#include <algorithm>
#include <array>

#include "model/units.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {

std::optional<ProbeRange> probe_range(std::span<const Result* const> launches, Probe probe) {
  std::vector<double> times;
  for (const Result* launch : launches) {
    for (const ReferenceSample& sample : launch->circumstances.reference) {
      if (probe == Probe::copy && sample.copy_mb_s > 0) times.push_back(1 / sample.copy_mb_s);
      if (probe == Probe::cache_line && sample.cache_line_ns > 0)
        times.push_back(sample.cache_line_ns.value_or(0));
    }
  }
  if (times.empty()) return std::nullopt;
  return ProbeRange{quantile(times, 0.2), median(times), quantile(times, 0.8)};
}

std::string_view name_of(Probe probe) {
  return probe == Probe::copy ? "memory copy" : "cache-line round trip";
}

std::string format_probe(Probe probe, double value) {
  return probe == Probe::copy ? format_bandwidth(1 / value) : format_time(value / 1e3);
}

double state_spread(const Result& first, const Result& second) {
  double spread = 1;
  for (const Probe probe : kProbes) {
    const auto a = probe_range(std::array{&first}, probe);
    const auto b = probe_range(std::array{&second}, probe);
    if (a && b) spread = std::max(spread, std::max(a->high, b->high) / std::min(a->low, b->low));
  }
  return spread;
}

}  // namespace fabmark

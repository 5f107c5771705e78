#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/findings.hpp"
#include "analysis/machine_state.hpp"
#include "model/units.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

constexpr std::string_view kTwoStatesAdvice =
    "Figures near either state are real; repeat the run, and use fabmark ab to compare.";
constexpr std::size_t kStretches = 5;
using Stretches = std::array<double, kStretches>;

// The median of each fifth of a point's samples, which are spread over the whole run.
Stretches by_stretch(const std::vector<double>& samples) {
  Stretches medians{};
  const auto start = [&](std::size_t i) {
    return samples.begin() + static_cast<std::ptrdiff_t>(i * samples.size() / kStretches);
  };
  for (std::size_t i = 0; i < kStretches; ++i) medians[i] = median({start(i), start(i + 1)});
  return medians;
}

std::optional<Finding> from_probe(const Result& result) {
  for (const Probe probe : kProbes) {
    const auto range = probe_range(std::array{&result}, probe);
    if (!range || range->high <= kStateFactor * range->low) continue;
    return Finding{"machine-changed",
                   Severity::info,
                   fmt::format("The machine changed state during the run: measured without MPI, a {} gave {} "
                               "in some rounds and {} in others. {}",
                               name_of(probe), format_probe(probe, range->low),
                               format_probe(probe, range->high), kTwoStatesAdvice),
                   {{"factor", significant(range->high / range->low)}}};
  }
  return std::nullopt;
}

// A change that most points saw in the same stretch of the run is not their own noise.
std::optional<Finding> from_rounds(const Result& result) {
  constexpr std::size_t kFewestSamples = 2 * kStretches;
  constexpr std::size_t kMostPoints = 500;
  std::vector<std::pair<const Measurement*, Stretches>> points;
  const std::size_t step = result.measurements.size() / kMostPoints + 1;
  for (std::size_t i = 0; i < result.measurements.size(); i += step) {
    const Measurement& m = result.measurements[i];
    if (m.stall && m.stall->is_recurring()) continue;
    if (m.samples_us.size() >= kFewestSamples && std::ranges::min(m.samples_us) > 0)
      points.emplace_back(&m, by_stretch(m.samples_us));
  }
  if (points.empty()) return std::nullopt;
  Stretches usual{};
  for (std::size_t i = 0; i < kStretches; ++i) {
    std::vector<double> ratios;
    ratios.reserve(points.size());
    for (const auto& [m, stretches] : points) ratios.push_back(stretches[i] / stretches[0]);
    usual[i] = median(ratios);
  }
  const auto fast = std::ranges::min_element(usual) - usual.begin();
  const auto slow = std::ranges::max_element(usual) - usual.begin();
  if (usual[slow] <= kStateFactor * usual[fast]) return std::nullopt;

  std::ranges::sort(points, {}, [&](const auto& point) { return point.second[slow] / point.second[fast]; });
  const auto& [typical, times] = points[points.size() / 2];
  return Finding{"machine-changed",
                 Severity::info,
                 fmt::format("The rounds show two states, from which a change in the machine or its load is "
                             "inferred: {} took {} in one part of the run and {} in another. {}",
                             describe(typical->point), format_time(times[fast]), format_time(times[slow]),
                             kTwoStatesAdvice),
                 {{"factor", significant(usual[slow] / usual[fast])}}};
}

}  // namespace

void find_machine_changed(const Result& result, Findings& findings) {
  std::optional<Finding> found = from_probe(result);
  if (!found) found = from_rounds(result);
  if (found) findings.push_back(std::move(*found));
}

}  // namespace fabmark

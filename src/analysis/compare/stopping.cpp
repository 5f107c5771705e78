#include "analysis/compare/stopping.hpp"

#include <algorithm>
#include <cmath>

namespace fabmark {

Rules rules_after(int pairs, Rules whole) {
  const double look = std::max(pairs, kFewestPairs);
  whole.false_alarm_rate *= kFewestPairs / (look * (look + 1));
  whole.design = Design::paired;
  return whole;
}

int pairs_needed(const Comparison& comparison, int pairs) {
  if (pairs < kFewestPairs) return kFewestPairs;
  // A change among many cells must clear about three of its own 95% margins.
  constexpr double kMarginsToChange = 3;
  std::vector<double> quiet;  // of the unsure cells that look unchanged
  double growth = 0;
  for (const Cell& cell : comparison.cells) {
    if (cell.verdict != Verdict::unsure || !cell.interval) continue;
    const double shift = std::abs(std::log(cell.ratio));
    const double margin = std::log(cell.interval->high / cell.ratio);
    if (shift > std::log1p(comparison.threshold)) {
      growth = std::max(growth, std::pow(kMarginsToChange * margin / shift, 2));
    } else {
      quiet.push_back(std::pow(margin / (std::log1p(2 * comparison.threshold) - shift), 2));
    }
  }
  // One cell in fifty may stay unsure if it looks unchanged, or the noisiest would set the time for all.
  const std::size_t spared = comparison.cells.size() / 50;
  std::ranges::sort(quiet, std::greater());
  if (quiet.size() > spared) growth = std::max(growth, quiet[spared]);
  if (growth == 0) return pairs;
  return static_cast<int>(std::clamp(growth * pairs, pairs + 1.0, 1e6));
}

}  // namespace fabmark

#include "stats/line_fit.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fabmark {
namespace {

// The search is cubic, and two parameters need no more than this.
constexpr std::size_t kMostObservations = 48;

std::vector<Observation> thinned(std::span<const Observation> all) {
  if (all.size() <= kMostObservations) return {all.begin(), all.end()};
  std::vector<Observation> some(kMostObservations);
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = all[i * (all.size() - 1) / (some.size() - 1)];
  return some;
}

double mean_relative_error(const LineFit& line, std::span<const Observation> observations) {
  double sum = 0;
  for (const auto& [x, y] : observations) sum += std::abs(line.at(x) - y) / y;
  return sum / static_cast<double>(observations.size());
}

}  // namespace

LineFit fit_line(std::span<const Observation> observations) {
  const std::vector<Observation> used = thinned(observations);
  LineFit best{.error = HUGE_VAL};
  const auto consider = [&](double intercept, double slope) {
    if (intercept < 0 || slope < 0) return;
    LineFit line{intercept, slope};
    line.error = mean_relative_error(line, used);
    if (line.error < best.error) best = line;
  };
  // The best line passes through two observations, or through one if a part of it is zero.
  for (auto first = used.begin(); first != used.end(); ++first) {
    consider(first->y, 0);
    if (first->x > 0) consider(0, first->y / first->x);
    for (auto second = first + 1; second != used.end(); ++second) {
      if (second->x == first->x) continue;
      const double slope = (second->y - first->y) / (second->x - first->x);
      consider(first->y - slope * first->x, slope);
    }
  }
  best.error = mean_relative_error(best, observations);
  return best;
}

}  // namespace fabmark

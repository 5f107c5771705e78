#include "measure/pace.hpp"

#include <algorithm>
#include <cmath>

#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

constexpr double kShortestVisit = 70 * kMicrosecond;
// Starting MPI takes at least this long, so a run of few points may as well use it too.
constexpr double kShortestRun = 60 * kMillisecond;
constexpr double kUsualRounds = 28;
constexpr double kUsualPrecision = 0.02;
// A shared budget has this many times the rounds, for the points that need the most samples.
constexpr int kSharedRoundFactor = 5;
// The shared budget over the time of all minimum samples.
constexpr double kOptionalTimeFactor = 1.25;

// Long enough to dwarf the cost of starting the ranks together. Half as long makes TCP's latency 4% too high.
double shortest_visit(Nanoseconds agreement_time) {
  return std::clamp(20.0 * static_cast<double>(agreement_time), kShortestVisit, 1.0 * kMillisecond);
}

double default_budget(double precision, std::size_t points, Nanoseconds agreement_time) {
  const double usual =
      std::max(kUsualRounds * shortest_visit(agreement_time), kShortestRun / static_cast<double>(points));
  // An interval shrinks with the square root of the samples.
  return usual * std::clamp(std::pow(kUsualPrecision / precision, 2), 1.0, 100.0);
}

}  // namespace

Pace::Pace(std::optional<double> budget_s, double precision, std::size_t points, Nanoseconds agreement_time)
    : is_budget_shared_(!budget_s),
      precision_(precision),
      budget_(
          std::llround(budget_s ? *budget_s * kSecond : default_budget(precision, points, agreement_time))) {
  // More time goes half to more rounds and half to longer visits.
  const double visits = static_cast<double>(budget_) / shortest_visit(agreement_time);
  rounds_ = static_cast<int>(std::clamp(std::min(visits, std::sqrt(visits * kUsualRounds)), 12.0, 2000.0));
  trial_ns_ = budget_ / rounds_;
  if (is_budget_shared_) rounds_ *= kSharedRoundFactor;
}

std::size_t Pace::get_min_sample_count(const Standing& point) const {
  constexpr std::size_t kDefaultMinCount = 9;  // from here on, an interval survives one stray sample
  constexpr std::uint64_t kMinCallCount = 10;  // to see a stall that hits one call in ten
  const bool is_expensive = point.sample_cost_ns > static_cast<double>(budget_);
  return std::max<std::size_t>(is_expensive ? kFewestForInterval : kDefaultMinCount,
                               (kMinCallCount - 1) / point.calls_per_sample + 1);
}

bool Pace::is_sure(const Standing& point) const {
  return point.precise && point.samples >= get_min_sample_count(point);
}

std::vector<double> Pace::allocate_samples(std::span<const Standing> points) const {
  if (is_budget_shared_) return share_budget(points);
  std::vector<double> counts;
  counts.reserve(points.size());
  for (const Standing& point : points) {
    // A converged point is still sampled: if the machine changes, its interval widens again.
    const double affordable = static_cast<double>(budget_) / point.sample_cost_ns;
    counts.push_back(std::max(is_sure(point) ? std::min(affordable, rounds_ / 3.0) : affordable,
                              static_cast<double>(get_min_sample_count(point))));
  }
  return counts;
}

// An interval's width is the spread over the square root of the sample count. For a given total time, the sum
// of the widths is least if each count is proportional to (spread / cost)^(2/3). No point gets more samples
// than it needs to reach the precision.
std::vector<double> Pace::share_budget(std::span<const Standing> points) const {
  constexpr double kMargin = 1.3;  // for the error of the estimated spread
  std::vector<double> counts(points.size());
  const auto allocate = [&](double scale) {
    double optional_ns = 0;
    for (std::size_t index = 0; index < points.size(); ++index) {
      const Standing& point = points[index];
      const auto min_count = static_cast<double>(get_min_sample_count(point));
      const double required = kMargin * (point.spread / precision_) * (point.spread / precision_);
      const double optimal = scale * std::pow(point.spread / point.sample_cost_ns, 2.0 / 3);
      counts[index] = std::max(min_count, std::min({required, optimal, rounds_ + 1.0}));
      optional_ns += (counts[index] - min_count) * point.sample_cost_ns;
    }
    return optional_ns;
  };
  // The budget grows with the cost of the minimum samples, and so follows the speed of the machine.
  double mandatory_ns = 0;
  for (const Standing& point : points)
    mandatory_ns += static_cast<double>(get_min_sample_count(point)) * point.sample_cost_ns;
  const double min_total_ns = static_cast<double>(budget_) * static_cast<double>(points.size());
  const double total_ns = std::clamp(kOptionalTimeFactor * mandatory_ns, min_total_ns, 4 * min_total_ns);
  double low = 1;
  double high = 1e14;
  while (high > 1.02 * low) {
    const double middle = std::sqrt(low * high);
    (allocate(middle) > total_ns ? high : low) = middle;
  }
  allocate(low);
  return counts;
}

bool Pace::is_due(const Standing& point, double target_sample_count, int round) const {
  const double progress = std::min(1.0, static_cast<double>(round) / rounds_);
  return static_cast<double>(point.samples) < 1 + std::floor(progress * (target_sample_count - 1));
}

}  // namespace fabmark

#include "stats/quantiles.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <map>
#include <numeric>

namespace fabmark {
namespace {

double nth_smallest(std::vector<double>& values, std::size_t n) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(n);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

// How many values can be left out at each end. The number below the true median is binomial.
std::size_t outside_interval(std::size_t count) {
  thread_local std::map<std::size_t, std::size_t> known;
  const auto [entry, is_new] = known.try_emplace(count);
  if (is_new) {
    // Boost rounds a lower quantile down.
    const boost::math::binomial below(static_cast<double>(count), 0.5);
    entry->second = static_cast<std::size_t>(boost::math::quantile(below, 0.025));
  }
  return entry->second;
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  const double position = share * static_cast<double>(values.size() - 1);
  const auto index = static_cast<std::size_t>(position);
  const double below = nth_smallest(values, index);
  const double above = nth_smallest(values, std::min(index + 1, values.size() - 1));
  return below + (above - below) * (position - static_cast<double>(index));
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

double interquartile_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t dropped = (values.size() + 1) / 4;
  const auto margin = static_cast<std::ptrdiff_t>(dropped);
  return std::accumulate(values.begin() + margin, values.end() - margin, 0.0) /
         static_cast<double>(values.size() - 2 * dropped);
}

std::optional<Interval> median_interval(std::vector<double> values) {
  if (values.size() < kFewestForInterval) return std::nullopt;
  const std::size_t outside = outside_interval(values.size());
  return Interval{nth_smallest(values, outside), nth_smallest(values, values.size() - 1 - outside)};
}

}  // namespace fabmark

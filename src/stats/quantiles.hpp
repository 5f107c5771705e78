#pragma once

#include <cstddef>
#include <optional>
#include <vector>

// Order statistics. Every function needs at least one value.
namespace fabmark {

// Interpolates linearly between neighbouring values.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);

// The mean of the middle half: as robust as the median, and finer than the steps of the clock.
double interquartile_mean(std::vector<double> values);

struct Interval {
  double low;
  double high;
};

inline constexpr std::size_t kFewestForInterval = 6;

// Holds the true median with a probability of at least 95%, whatever the distribution.
std::optional<Interval> median_interval(std::vector<double> values);

}  // namespace fabmark

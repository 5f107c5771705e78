#include "render/log_scale.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "model/units.hpp"

namespace fabmark {
namespace {

// "2.00 us" as "2 us"
std::string without_zeros(std::string label) {
  const std::size_t space = label.find(' ');
  if (label.find('.') > space) return label;
  std::size_t end = label.find_last_not_of('0', space - 1);
  if (label[end] != '.') ++end;
  return label.erase(end, space - end);
}

// 1, 2, 5, 10, 20... for the steps 0, 1, 2, 3, 4...
double round_number(int step) {
  constexpr std::array kInDecade{1.0, 2.0, 5.0};
  const int decade = static_cast<int>(std::floor(step / 3.0));
  return kInDecade.at(step - 3 * decade) * std::pow(10.0, decade);
}

int step_at_or_below(double value) {
  int step = 3 * static_cast<int>(std::floor(std::log10(value)) + 1);
  while (round_number(step) > value) --step;
  return step;
}

// Powers of two where the range has enough of them; else the measured sizes themselves.
std::vector<std::uint64_t> round_sizes(const std::set<std::uint64_t>& sizes, int most_ticks) {
  const auto first_positive = sizes.upper_bound(0);
  if (first_positive == sizes.end() || *sizes.rbegin() / *first_positive < 4)
    return {sizes.begin(), sizes.end()};
  const double octaves =
      std::log2(static_cast<double>(*sizes.rbegin()) / static_cast<double>(*first_positive));
  const int stride = static_cast<int>(std::ceil(octaves / (most_ticks - 1)));
  std::vector<std::uint64_t> ticks(sizes.begin(), first_positive);
  for (int exponent = 0; exponent < 64; exponent += stride) {
    const std::uint64_t size = std::uint64_t{1} << exponent;
    if (size >= *first_positive && size <= *sizes.rbegin()) ticks.push_back(size);
  }
  return ticks;
}

}  // namespace

double LogScale::position(double value) const {
  if (high <= low) return 0.5;
  return value <= low ? 0 : std::min(1.0, std::log(value / low) / std::log(high / low));
}

LogScale size_scale(const Chart& chart, int most_ticks) {
  std::set<std::uint64_t> sizes;
  for (const Curve& curve : chart.curves) {
    for (const ChartPoint& point : curve.points) sizes.insert(point.bytes);
  }
  for (const ChartMark& mark : chart.marks) sizes.insert(mark.bytes);

  LogScale scale{static_cast<double>(*sizes.begin()), static_cast<double>(*sizes.rbegin())};
  const double spacing = 1.0 / most_ticks;
  if (scale.low == 0 && scale.high > 0) {
    // Size 0 stands apart, a label's width before the others.
    const auto least = static_cast<double>(*sizes.upper_bound(0));
    scale.low = least / std::max(1.001, std::pow(scale.high / least, spacing / (1 - spacing)));
  }
  for (const std::uint64_t size : round_sizes(sizes, most_ticks - (sizes.contains(0) ? 1 : 0))) {
    const double position = scale.position(static_cast<double>(size));
    if (scale.ticks.empty() || position - scale.ticks.back().position > 0.999 * spacing) {
      scale.ticks.push_back({position, format_size(size)});
    }
  }
  return scale;
}

LogScale value_scale(const Chart& chart, int most_ticks) {
  double least = HUGE_VAL;
  double most = 0;
  for (const Curve& curve : chart.curves) {
    for (const ChartPoint& point : curve.points) {
      const Interval band = point.band.value_or(Interval{point.value, point.value});
      // A band that is wider still runs off the chart, and does not flatten the curves.
      least = std::min(least, std::clamp(band.low, point.value / 2, point.value));
      most = std::max(most, std::clamp(band.high, point.value, 2 * point.value));
    }
  }
  // Ending on round numbers spans a factor of 2 at least, so that noise does not look like a cliff.
  const int first = step_at_or_below(least * 0.98);
  const int last = step_at_or_below(most * 1.02) + 1;
  const int stride = last - first < most_ticks ? 1 : 3 * ((last - first) / (3 * most_ticks) + 1);
  LogScale scale{round_number(first), round_number(last)};
  for (int step = first; step <= last; ++step) {
    if (step % stride != 0) continue;
    const double value = round_number(step);
    scale.ticks.push_back({scale.position(value), without_zeros(format_value(chart.quantity, value))});
  }
  return scale;
}

}  // namespace fabmark

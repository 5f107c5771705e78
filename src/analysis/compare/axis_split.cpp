#include "analysis/compare/axis_split.hpp"

#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "model/error.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

// Gives the axis the name `merged` where it can hold text, and returns the value that it had.
std::string exchange_value(Series& series, const std::string& axis, const std::string& merged) {
  static const std::map<std::string, std::string Series::*> kTextAxes{{"benchmark", &Series::benchmark},
                                                                      {"layer", &Series::layer},
                                                                      {"mode", &Series::mode},
                                                                      {"memory", &Series::memory},
                                                                      {"buffers", &Series::buffers}};
  if (const auto found = kTextAxes.find(axis); found != kTextAxes.end())
    return std::exchange(series.*found->second, merged);
  if (axis == "streams") return fmt::to_string(std::exchange(series.streams, 1));
  if (axis == "ranks") {
    const std::optional<int> ranks = std::exchange(series.ranks, std::nullopt);
    return ranks ? fmt::to_string(*ranks) : "";
  }
  std::string value = std::exchange(series.variant[axis], merged);
  return value.empty() ? "default" : value;
}

}  // namespace

AxisSplit AxisSplit::parse(std::string_view text) {
  const std::vector<std::string_view> halves = split(text, '=');
  const std::vector<std::string_view> values = split(halves.back(), ',');
  if (halves.size() != 2 || values.size() != 2 || values[0] == values[1]) {
    throw UsageError("\"{}\" is not an axis with two values, such as layer=mpi,nccl", text);
  }
  return {std::string(halves[0]), std::string(values[0]), std::string(values[1])};
}

Contender AxisSplit::take(Contender side, const std::string& value) const {
  const std::string merged = fmt::format("{} vs {}", old_value, new_value);
  std::set<std::string> seen;
  for (Result& launch : side.launches) {
    std::vector<Measurement> kept;
    for (Measurement& measurement : launch.measurements) {
      if (*seen.insert(exchange_value(measurement.point.series, axis, merged)).first == value)
        kept.push_back(std::move(measurement));
    }
    launch.measurements = std::move(kept);
  }
  if (!seen.contains(value)) {
    throw UsageError("{} has no point with {} {}, only: {}", side.label, axis, value, fmt::join(seen, ", "));
  }
  side.label = fmt::format("{} {}", axis, value);
  return side;
}

}  // namespace fabmark

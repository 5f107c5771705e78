#include "model/point.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "model/units.hpp"

namespace fabmark {
namespace {

std::string describe_variant(const std::string& axis, const std::string& value) {
  if (axis == "datatype" || axis == "op") return value;
  if (value == "yes") return axis;
  return axis + " " + value;
}

}  // namespace

std::string describe(const Series& series) {
  const Series usual;
  std::vector<std::string> parts;
  if (series.ranks) parts.push_back(counted(*series.ranks, "rank"));
  if (series.layer != usual.layer) parts.push_back(series.layer);
  if (series.mode != usual.mode) parts.push_back(series.mode);
  if (series.memory != usual.memory && !series.memory.empty()) parts.push_back(series.memory + " memory");
  if (series.buffers != usual.buffers && !series.buffers.empty())
    parts.push_back(series.buffers + " buffers");
  if (series.streams != usual.streams) parts.push_back(counted(series.streams, "stream"));
  for (const auto& [axis, value] : series.variant) parts.push_back(describe_variant(axis, value));
  std::string name = series.benchmark.empty() ? "unnamed benchmark" : series.benchmark;
  if (parts.empty()) return name;
  return fmt::format("{} ({})", name, fmt::join(parts, ", "));
}

std::string describe(const Point& point) {
  return fmt::format("{} at {}", describe(point.series), format_size(point.bytes));
}

}  // namespace fabmark

#include "render/comparison_data.hpp"

#include <fmt/ranges.h>

#include "formats/values.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

void series_fields(const Series& series, auto&& visit) {
  visit("benchmark", series.benchmark);
  visit("layer", series.layer);
  visit("mode", series.mode);
  visit("memory", series.memory);
  visit("buffers", series.buffers);
  visit("ranks", series.ranks);
  visit("streams", series.streams);
  visit("variant", series.variant);
}

constexpr auto kCellFields = [](const Cell& cell, auto&& visit) {
  series_fields(cell.point.series, visit);
  visit("bytes", cell.point.bytes);
  visit("old_us", significant(cell.old_us));
  visit("new_us", significant(cell.new_us));
  visit("ratio", significant(cell.ratio));
  visit("ratio_low", cell.interval ? std::optional(significant(cell.interval->low)) : std::nullopt);
  visit("ratio_high", cell.interval ? std::optional(significant(cell.interval->high)) : std::nullopt);
  visit("figure", cell.of_rank_means ? "time_rank_mean_us" : cell.of_means ? "time_mean_us" : "time_us");
  visit("verdict", name_of(cell.verdict));
};

constexpr auto kRegionFields = [](const MapRegion& region, auto&& visit) {
  series_fields(region.series, visit);
  visit("from_bytes", region.from_bytes);
  visit("to_bytes", region.to_bytes);
  visit("least_ratio", significant(region.least_ratio));
  visit("most_ratio", significant(region.most_ratio));
  visit("verdict", name_of(region.verdict));
  visit("message", region.message);
};

constexpr auto kChangeFields = [](const Change& change, auto&& visit) {
  visit("what", change.what);
  visit("old", change.old_value);
  visit("new", change.new_value);
};

constexpr auto kUnmatchedFields = [](const Unmatched& unmatched, auto&& visit) {
  series_fields(unmatched.series, visit);
  visit("sizes", unmatched.sizes);
  visit("side", unmatched.in_old ? "old" : "new");
  visit("message", unmatched.message);
};

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  std::vector<std::string> caveats;
  caveats.reserve(comparison.caveats.size());
  for (const std::string& caveat : comparison.caveats) caveats.push_back(json_value(caveat));
  return fmt::format(
      R"({{
  "old": {},
  "new": {},
  "threshold": {},
  "outcome": {},
  "summary": {},
  "caveats": [{}],
  "changes": {},
  "regions": {},
  "unmatched": {},
  "cells": {}
}}
)",
      json_value(comparison.old_label), json_value(comparison.new_label), significant(comparison.threshold),
      json_value(to_string(comparison.outcome)), json_value(comparison.summary), fmt::join(caveats, ", "),
      json_objects(comparison.changes, kChangeFields), json_objects(comparison.regions, kRegionFields),
      json_objects(comparison.unmatched, kUnmatchedFields), json_objects(comparison.cells, kCellFields));
}

std::string comparison_csv(const Comparison& comparison) { return csv_table(comparison.cells, kCellFields); }

}  // namespace fabmark

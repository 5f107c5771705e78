#include "analysis/layer_cost.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/findings.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

// Empty for a layer that is built on neither.
std::string raw_layer_of(std::string_view layer) {
  if (layer == "mpi" || layer == "ucx" || layer == "mpi-staged") return "";
  return layer.starts_with("ucx")                                ? "ucx"
         : layer.starts_with("mpi") || layer.starts_with("dask") ? "mpi"
                                                                 : "";
}

Series through(std::string layer, Series series) {
  series.layer = std::move(layer);
  series.variant.erase("progress");
  return series;
}

bool has_layer_cost(const Measurement* m) {
  return m->figures.contains("added_us") && m->figures.contains("of_raw_percent");
}

}  // namespace

void add_layer_costs(std::vector<Measurement>& measurements) {
  const auto is_built_on = [](const Measurement& m) { return !raw_layer_of(m.point.series.layer).empty(); };
  if (std::ranges::none_of(measurements, is_built_on)) return;
  // Raw is the fastest of the layer's ways to call and to wait.
  const auto point_in = [](std::string layer, const Measurement& m) {
    Point point{through(std::move(layer), m.point.series), m.point.bytes};
    point.series.mode.clear();
    return point;
  };
  std::map<Point, double> raw_us;
  for (const Measurement& m : measurements) {
    if (!m.time_us || m.point.series.mode == "persistent") continue;
    double& fastest = raw_us.try_emplace(point_in(m.point.series.layer, m), HUGE_VAL).first->second;
    fastest = std::min(fastest, *m.time_us);
  }
  for (Measurement& m : measurements) {
    const auto raw = raw_us.find(point_in(raw_layer_of(m.point.series.layer), m));
    if (!m.time_us || raw == raw_us.end()) continue;
    m.figures["added_us"] = significant(*m.time_us - raw->second);
    m.figures["of_raw_percent"] = significant(100 * raw->second / *m.time_us);
  }
}

std::vector<LayerComparison> layer_comparisons(const Result& result) {
  if (std::ranges::none_of(result.measurements, [](auto& m) { return has_layer_cost(&m); })) return {};
  std::vector<LayerComparison> comparisons;
  for (auto& rows : by_series(result)) {
    std::erase_if(rows, [](auto* m) { return !m->time_us; });
    if (rows.empty()) continue;
    const std::string title = describe(through("mpi", rows.front()->point.series));
    auto same = std::ranges::find(comparisons, title, &LayerComparison::title);
    if (same == comparisons.end()) same = comparisons.insert(same, {title});
    same->series.push_back(std::move(rows));
  }
  std::erase_if(comparisons, [](const LayerComparison& one) {
    return std::ranges::none_of(one.series, [](auto& rows) { return has_layer_cost(rows.front()); });
  });
  return comparisons;
}

std::string layer_label(const Series& series) {
  const auto progress = series.variant.find("progress");
  return series.layer + (progress != series.variant.end() ? ", " + progress->second : "");
}

void find_layer_costs(const Result& result, Findings& findings) {
  for (const LayerComparison& comparison : layer_comparisons(result)) {
    for (const auto& rows : comparison.series) {
      const Measurement& small = *rows.front();
      const Measurement& large = *rows.back();
      const Series& series = small.point.series;
      if (series.benchmark != "latency" || series.variant.contains("progress") || !has_layer_cost(&small) ||
          !has_layer_cost(&large))
        continue;
      findings.push_back(
          {"layer-cost", Severity::info,
           fmt::format("As measured in {}, {} adds {} to raw {} at {}, and has {:.0f}% of its speed at {}.",
                       comparison.title, series.layer, format_time(small.figures.at("added_us")),
                       raw_layer_of(series.layer), format_size(small.point.bytes),
                       large.figures.at("of_raw_percent"), format_size(large.point.bytes))});
    }
  }
}

}  // namespace fabmark

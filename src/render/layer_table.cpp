#include "render/layer_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/layer_cost.hpp"
#include "model/units.hpp"
#include "render/further_figures.hpp"
#include "render/letters.hpp"
#include "render/page/page_parts.hpp"
#include "render/svg/svg.hpp"
#include "render/text/table.hpp"

namespace fabmark {
namespace {

using LayerRows = std::vector<std::vector<std::string>>;

std::set<std::uint64_t> telling_sizes(const std::vector<const Measurement*>& rows) {
  std::set<std::uint64_t> sizes{rows.back()->point.bytes};
  for (const std::uint64_t least : {std::uint64_t{8}, 64 * kKiB}) {
    const auto found = std::ranges::find_if(rows, [&](auto* m) { return m->point.bytes >= least; });
    if (found != rows.end()) sizes.insert((*found)->point.bytes);
  }
  return sizes;
}

// The headings first.
LayerRows side_by_side(const LayerComparison& comparison) {
  const std::set<std::uint64_t> sizes = telling_sizes(comparison.series.front());
  const bool is_stream = comparison.series.front().front()->window.has_value();
  LayerRows table{{"layer"}};
  for (const std::uint64_t size : sizes)
    table[0].insert(table[0].end(), {format_size(size), is_stream ? "of raw" : "added", "cpu"});
  for (const auto& rows : comparison.series) {
    std::vector<std::string>& cells =
        table.emplace_back(std::vector{layer_label(rows.front()->point.series)});
    for (const std::uint64_t size : sizes) {
      const auto found = std::ranges::find(rows, size, [](auto* m) { return m->point.bytes; });
      if (found == rows.end()) {
        cells.resize(cells.size() + 3);
        continue;
      }
      const Measurement& m = **found;
      cells.push_back(is_stream ? format_bandwidth(m.bandwidth_mb_s.value_or(0))
                                : format_time(m.time_us.value_or(0)));
      for (const char* name : {is_stream ? "of_raw_percent" : "added_us", "cpu_percent"})
        cells.push_back(m.figures.contains(name) ? format_figure(name, m.figures.at(name)) : "");
    }
  }
  return table;
}

}  // namespace

std::string render_layer_tables(const Result& result) {
  std::string text;
  for (const LayerComparison& comparison : layer_comparisons(result)) {
    const LayerRows rows = side_by_side(comparison);
    std::vector<Table::Column> columns;
    for (const std::string& heading : rows[0]) columns.push_back({heading});
    columns[0].align = Table::Align::left;
    Table table(std::move(columns));
    for (const auto& cells : std::span(rows).subspan(1)) table.add_row(cells);
    text += fmt::format("\nLayers side by side: {}\n{}", printable(comparison.title), table.text());
  }
  return text;
}

std::string layers_section(const PageContent& content) {
  std::string html;
  for (const Contender& source : content.sources) {
    if (source.launches.empty()) continue;
    for (const LayerComparison& comparison : layer_comparisons(source.launches.front())) {
      LayerRows rows = side_by_side(comparison);
      for (auto& cells : rows)
        std::ranges::transform(cells, cells.begin(), [](auto& cell) { return escape(cell); });
      html += fmt::format("<h3>{} <small>{}</small></h3>\n{}", escape(comparison.title), escape(source.label),
                          html_table(rows[0], {rows.begin() + 1, rows.end()}, rows.size(), "figures"));
    }
  }
  return html;
}

}  // namespace fabmark

#include "render/broadcast_study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/units.hpp"
#include "render/page/page_parts.hpp"
#include "render/svg/chart_svg.hpp"
#include "render/svg/svg.hpp"
#include "render/text/chart_text.hpp"
#include "render/text/table.hpp"

namespace fabmark {
namespace {

using StudyCells = std::vector<std::string>;

const StudyCells kStudyHeadings{"layer",     "ranks",      "streams",      "size",      "unicast",
                                "one bcast", "of unicast", "of one alone", "pipelined", "of unicast"};
const StudyCells kStudyFormulas{
    "unicast: size x window / time until one receiver has acknowledged all; one pair, from the root to the "
    "next host",
    "one bcast: size / time from the common start until the last rank has it",
    "pipelined: size x window / time until the last rank has all of so many broadcasts in a row",
    "With several streams, a bandwidth is their total while all are running."};

StudyCells cells_of(const BroadcastRow& row) {
  const Series& series = row.point.series;
  const double unicast = row.unicast->bandwidth_mb_s.value_or(0);
  StudyCells cells{series.layer, fmt::to_string(series.ranks.value_or(0)), fmt::to_string(series.streams),
                   format_size(row.point.bytes), format_bandwidth(unicast)};
  for (const Measurement* m : {row.single, row.pipelined}) {
    const double rate = m != nullptr ? m->bandwidth_mb_s.value_or(0) : 0;
    cells.push_back(rate > 0 ? format_bandwidth(rate) : "-");
    cells.push_back(rate > 0 ? fmt::format("{:.0f}%", 100 * rate / unicast) : "");
    if (m != row.single) continue;
    const auto alone = m->figures.find("of_one_alone_percent");
    cells.push_back(alone != m->figures.end() ? fmt::format("{:.0f}%", alone->second) : "");
  }
  return cells;
}

// Unicast, and the broadcasts among the most ranks that each stream count has.
Chart study_chart(const std::vector<BroadcastRow>& rows) {
  std::map<int, std::optional<int>> most_ranks;
  for (const BroadcastRow& row : rows)
    most_ranks[row.point.series.streams] =
        std::max(most_ranks[row.point.series.streams], row.point.series.ranks);
  Chart chart{"Broadcast against unicast", Quantity::bandwidth};
  const auto add = [&](const Measurement* m) {
    if (m == nullptr || m->bandwidth_mb_s.value_or(0) <= 0) return;
    const std::string label = describe(m->point.series);
    auto curve = std::ranges::find(chart.curves, label, &Curve::label);
    if (curve == chart.curves.end())
      curve = chart.curves.insert(curve, {label, chart.curves.size(), chart.curves.size()});
    if (curve->points.empty() || curve->points.back().bytes < m->point.bytes) {
      curve->points.push_back(
          {m->point.bytes, m->bandwidth_mb_s.value_or(0), std::nullopt, !curve->points.empty()});
    }
  };
  for (const BroadcastRow& row : rows) {
    if (row.point.series.ranks != most_ranks[row.point.series.streams]) continue;
    for (const Measurement* m :
         {row.unicast, row.single, row.point.series.streams == 1 ? row.pipelined : nullptr})
      add(m);
  }
  return chart;
}

}  // namespace

std::string render_broadcast_study(const Result& result) {
  constexpr int kPlotColumns = 100;
  const std::vector<BroadcastRow> rows = broadcast_study(result);
  if (rows.empty()) return "";
  std::vector<Table::Column> columns;
  for (const std::string& heading : kStudyHeadings) columns.push_back({heading});
  Table table(std::move(columns));
  for (const BroadcastRow& row : rows)
    table.add_row(cells_of(row), row.single->ok() ? "" : row.single->status);
  std::string text = "\n" + table.text() + "\n";
  for (const std::string& formula : kStudyFormulas) text += fmt::format("  {}\n", formula);
  return text + "\n" + render_chart_text(study_chart(rows), kPlotColumns, false);
}

std::string broadcast_section(const PageContent& content) {
  std::string html;
  for (const Contender& source : content.sources) {
    const std::vector<BroadcastRow> rows =
        source.launches.empty() ? std::vector<BroadcastRow>() : broadcast_study(source.launches.front());
    if (rows.empty()) continue;
    std::vector<StudyCells> cells;
    for (const BroadcastRow& row : rows) {
      for (std::string& cell : cells.emplace_back(cells_of(row))) cell = escape(cell);
    }
    html +=
        fmt::format("<article><h3>{}</h3><div class=\"charts\">{}</div></article>\n{}", escape(source.label),
                    render_chart_html(study_chart(rows)), html_table(kStudyHeadings, cells, 24, "figures"));
  }
  return html.empty() ? "" : html + html_list(kStudyFormulas, kStudyFormulas.size(), "notes");
}

}  // namespace fabmark

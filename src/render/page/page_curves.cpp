#include <fmt/format.h>

#include <algorithm>

#include "model/units.hpp"
#include "render/letters.hpp"
#include "render/page/page_parts.hpp"
#include "render/svg/chart_svg.hpp"
#include "render/svg/svg.hpp"

namespace fabmark {
namespace {

std::string figure_at_size(Quantity quantity, const ChartPoint& point) {
  return fmt::format("{} <small>at {}</small>", typeset(format_value(quantity, point.value)),
                     format_size(point.bytes));
}

// A row for each curve of what the benchmark is there to measure.
void add_key_figures(const ChartPair& pair, std::size_t index, std::vector<std::vector<std::string>>& rows) {
  const Chart& chart = pair.chart_of(std::nullopt);
  const auto counterpart = [](const Curve& curve, const Chart& in) -> const Curve* {
    const auto found = std::ranges::find_if(in.curves, [&](const Curve& other) {
      return other.colour == curve.colour && other.pattern == curve.pattern;
    });
    return found == in.curves.end() ? nullptr : &*found;
  };
  for (const Curve& curve : chart.curves) {
    std::vector<std::string> row(4);
    const Curve* const times = counterpart(curve, pair.latency);
    row[0] = fmt::format("<a href=\"#chart-{}\">{}</a> {}", index, escape(chart.title),
                         escape((times != nullptr ? *times : curve).label));
    if (times != nullptr) {
      if (pair.latency.of_rank_means) row[0] += " <small>times are means over ranks</small>";
      row[1] = figure_at_size(Quantity::latency, times->points.front());
      if (times->points.size() > 1) row[2] = figure_at_size(Quantity::latency, times->points.back());
    }
    if (const Curve* const rates = counterpart(curve, pair.bandwidth)) {
      row[3] = figure_at_size(Quantity::bandwidth,
                              *std::ranges::max_element(rates->points, [](const auto& a, const auto& b) {
                                return a.value < b.value;
                              }));
    }
    rows.push_back(std::move(row));
  }
}

}  // namespace

std::string key_figures_section(const PageContent& content) {
  std::vector<std::vector<std::string>> rows;
  for (std::size_t i = 0; i < content.charts.size(); ++i) add_key_figures(content.charts[i], i, rows);
  if (rows.empty()) return "";
  const bool has_token_bucket = std::ranges::any_of(content.sources, [](const Contender& source) {
    return std::ranges::any_of(source.launches, [](const Result& launch) {
      return launch.circumstances.sustained_mb_s.has_value();
    });
  });
  const char* const rate_heading = has_token_bucket ? "Highest rate, bursts included" : "Peak bandwidth";
  return render_machine_warning(content) +
         html_table({"Benchmark", "Time, smallest size", "Time, largest size", rate_heading}, rows, 16,
                    "figures");
}

std::string curves_section(const PageContent& content) {
  if (content.charts.empty()) return "";
  std::string links;
  std::string cards;
  for (std::size_t i = 0; i < content.charts.size(); ++i) {
    const ChartPair& pair = content.charts[i];
    if (i == 0 || content.charts[i - 1].benchmark != pair.benchmark) {
      links += fmt::format("<a href=\"#chart-{}\">{}</a>", i,
                           escape(shorten(describe(Series{pair.benchmark}), 40)));
    }
    std::string charts;
    for (const Chart* chart : {&pair.latency, &pair.bandwidth}) {
      if (!chart->curves.empty()) charts += render_chart_html(*chart);
    }
    std::vector<std::string> missing;
    missing.reserve(pair.missing.size());
    for (const std::string& sentence : pair.missing) missing.push_back(escape(sentence));
    cards +=
        fmt::format("<article id=\"chart-{}\"><h3>{}</h3>\n<div class=\"charts\">{}</div>\n{}</article>\n", i,
                    escape(pair.latency.title), charts, html_list(missing, 4, "notes"));
  }
  return render_machine_warning(content) + fmt::format(
                                               "<p class=\"hint\">Both axes are logarithmic. {} <span "
                                               "class=\"on-screen\">Point at a chart for its "
                                               "values; "
                                               "click a name in a legend to hide or show it.</span></p>\n<p "
                                               "class=\"chips on-screen\">{}</p>\n{}",
                                               explain_bands(content.sources), links, cards);
}

}  // namespace fabmark

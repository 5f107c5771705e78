#include "render/text/result_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/units.hpp"
#include "render/broadcast_study.hpp"
#include "render/circumstances.hpp"
#include "render/further_figures.hpp"
#include "render/layer_table.hpp"
#include "render/letters.hpp"
#include "render/text/table.hpp"

namespace fabmark {
namespace {

std::string shown(const std::optional<double>& value, std::string (*format)(double)) {
  return value ? format(*value) : "";
}

bool missed_precision(const Measurement& m) {
  return m.ok() && !m.stopped_by.empty() && m.stopped_by != "precision" && m.stopped_by != "count";
}

// The farther end of the interval, as a share of the median.
std::string uncertainty(const Measurement& m) {
  const char* const mark = missed_precision(m) ? " ~" : "  ";
  if (!m.time_us || !m.time_low_us || !m.time_high_us || *m.time_us <= 0)
    return missed_precision(m) ? mark : "";
  const double percent =
      100 * std::max(*m.time_us - *m.time_low_us, *m.time_high_us - *m.time_us) / *m.time_us;
  return fmt::format("{:.{}f}%{}", percent, percent < 10 ? 1 : 0, mark);
}

std::string render_series(const std::vector<const Measurement*>& rows) {
  const Measurement& first = *rows.front();
  const std::string title = printable(describe(first.point.series));
  if (!first.ok() && std::ranges::all_of(rows, [&](auto* m) { return m->status == first.status; }) &&
      rows.size() > 1) {
    return fmt::format("\n{}\n  {} sizes: {}\n", title, rows.size(), printable(first.status));
  }
  const bool is_collective =
      std::ranges::any_of(rows, [](auto* m) { return m->bus_bandwidth_mb_s.has_value(); });
  const bool ranks_differ = std::ranges::any_of(rows, [](auto* m) {
    return m->time_rank_mean_us && *m->time_rank_mean_us < 0.98 * m->time_us.value_or(HUGE_VAL);
  });
  std::vector<Table::Column> columns({{"size"},
                                      {"time"},
                                      {"+-95%  "},
                                      {"min"},
                                      {"mean"},
                                      {"p99"},
                                      {"max"},
                                      {"rank mean"},
                                      {is_collective ? "algorithm bw" : "bandwidth"},
                                      {"bus bw"},
                                      {"messages"},
                                      {"window"}});
  const std::set<std::string> figures = figure_names(rows);
  for (const std::string& name : figures) columns.push_back({heading_of_figure(name)});
  Table table(std::move(columns));
  for (const Measurement* m : rows) {
    const std::string size = format_size(m->point.bytes);
    if (!m->ok()) {
      table.add_row({size}, m->status);
      continue;
    }
    std::vector<std::string> cells(
        {size, shown(m->time_us, format_time), uncertainty(*m), shown(m->time_min_us, format_time),
         shown(m->time_mean_us, format_time), shown(m->time_p99_us, format_time),
         shown(m->time_max_us, format_time), ranks_differ ? shown(m->time_rank_mean_us, format_time) : "",
         shown(m->bandwidth_mb_s, format_bandwidth), shown(m->bus_bandwidth_mb_s, format_bandwidth),
         shown(m->messages_per_s, format_rate), m->window ? fmt::to_string(*m->window) : ""});
    for (const std::string& name : figures) {
      const auto found = m->figures.find(name);
      cells.push_back(found != m->figures.end() ? format_figure(name, found->second) : "");
    }
    table.add_row(std::move(cells));
  }
  return fmt::format("\n{}{}\n{}", title, first.hosts ? " on " + counted(*first.hosts, "host") : "",
                     table.text());
}

}  // namespace

std::vector<std::string> render_titles(std::span<const NamedResult> results) {
  std::map<std::string, int> launches;
  for (const NamedResult& named : results) ++launches[named.file];
  std::map<std::string, int> shown;
  std::vector<std::string> titles;
  for (const auto& [file, result] : results) {
    const std::string part =
        launches[file] > 1 ? fmt::format(", launch {} of {}", ++shown[file], launches[file]) : "";
    titles.push_back(results.size() > 1 ? fmt::format("\n== {}{} ==\n", printable(file), part) : "");
  }
  return titles;
}

std::string render_header(const Result& result) {
  std::string text;
  auto lines = summarise(result.circumstances);
  for (const std::string& note : result.notes) lines.emplace_back("note", note);
  std::size_t width = 9;
  for (const auto& line : lines) width = std::max(width, line.first.size());
  for (const auto& [label, value] : lines)
    text += fmt::format("{:<{}} {}\n", printable(label), width, printable(value));
  return text;
}

std::string render_tables(const Result& result) {
  std::string text = render_broadcast_study(result);
  if (!text.empty()) return text;
  for (const auto& rows : by_series(result)) text += render_series(rows);
  text += render_layer_tables(result);
  const auto unsure = std::count_if(result.measurements.begin(), result.measurements.end(), missed_precision);
  if (unsure > 0 && result.method) {
    text += fmt::format("\n~ {} of {} did not reach +-{:g}%{}.\n", unsure,
                        counted(std::ssize(result.measurements), "point"), 100 * result.method->precision,
                        result.complete
                            ? fmt::format(" with a budget of {} a point; a larger --budget gives them longer",
                                          format_time(result.method->budget_s * 1e6))
                            : "");
  }
  return text;
}

std::string render_errors(const Result& result) {
  constexpr std::size_t kMostShown = 5;
  std::string text;
  for (std::size_t i = 0; i < std::min(result.errors.size(), kMostShown); ++i) {
    text += fmt::format("error: {}\n", printable(result.errors[i]));
  }
  if (result.errors.size() > kMostShown) {
    text += fmt::format("and {} more, listed in the result file\n", result.errors.size() - kMostShown);
  }
  if (!result.complete) text += "This run is incomplete: it ended before it had measured everything.\n";
  return text;
}

}  // namespace fabmark

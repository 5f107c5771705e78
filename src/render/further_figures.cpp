#include "render/further_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "model/units.hpp"
#include "render/page/page_parts.hpp"
#include "render/svg/svg.hpp"

namespace fabmark {
namespace {

struct FigureUnit {
  std::string_view suffix;
  std::string (*format)(double);
};

const FigureUnit& unit_of_figure(std::string_view name) {
  static constexpr std::array<FigureUnit, 4> kUnits{
      {{"_us", format_time},
       {"_mb_s", format_bandwidth},
       {"_percent", [](double value) { return three_digits(value) + "%"; }},
       {"", three_digits}}};
  return *std::ranges::find_if(kUnits, [&](const FigureUnit& unit) { return name.ends_with(unit.suffix); });
}

std::string table_of_figures(const std::vector<const Measurement*>& rows,
                             const std::set<std::string>& names) {
  std::vector<std::string> headings{"size", "time"};
  for (const std::string& name : names) headings.push_back(escape(heading_of_figure(name)));
  std::vector<std::vector<std::string>> cells;
  for (const Measurement* m : rows) {
    if (m->figures.empty()) continue;
    cells.push_back({format_size(m->point.bytes), m->time_us ? format_time(*m->time_us) : ""});
    for (const std::string& name : names)
      cells.back().push_back(m->figures.contains(name) ? format_figure(name, m->figures.at(name)) : "");
  }
  return html_table(headings, cells, 8, "figures");
}

}  // namespace

std::string heading_of_figure(std::string name) {
  name.resize(name.size() - unit_of_figure(name).suffix.size());
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string format_figure(std::string_view name, double value) { return unit_of_figure(name).format(value); }

std::string further_figures_section(const PageContent& content) {
  std::string html;
  for (const Contender& source : content.sources) {
    if (source.launches.empty()) continue;
    const std::string origin = content.sources.size() > 1 || source.launches.size() > 1
                                   ? fmt::format(" <small>{}{}</small>", escape(source.label),
                                                 source.launches.size() > 1 ? ", first launch" : "")
                                   : "";
    for (const auto& rows : by_series(source.launches.front())) {
      const std::set<std::string> names = figure_names(rows);
      if (!names.empty())
        html += fmt::format("<h3>{}{}</h3>\n{}", escape(describe(rows.front()->point.series)), origin,
                            table_of_figures(rows, names));
    }
  }
  return html;
}

std::set<std::string> figure_names(const std::vector<const Measurement*>& rows) {
  std::set<std::string> names;
  for (const Measurement* m : rows) {
    for (const auto& figure : m->figures) names.insert(figure.first);
  }
  return names;
}

}  // namespace fabmark

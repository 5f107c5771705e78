#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "render/letters.hpp"
#include "render/link_grid.hpp"
#include "render/page/page_parts.hpp"
#include "render/svg/svg.hpp"

namespace fabmark {
namespace {

std::string_view link_style(LinkGrid::Shade shade) {
  constexpr std::array kStyles{"link-usual", "link-slower", "link-unconfirmed", "link-slow"};
  return kStyles.at(static_cast<std::size_t>(shade));
}

// Figures stand in the tiles where those are large enough.
Drawing draw_link_grid(const LinkGrid& grid) {
  constexpr int kLongestLabel = 16;
  constexpr int kSquare = 416;
  const int side = grid.side();
  const bool has_figures = side <= 6;
  const int height = std::min(kSquare / side, 32);
  const int width = has_figures ? 72 : height;
  const int label_step = (12 + height) / height;

  std::vector<std::string> labels;
  int letters = 0;
  for (int line = 0; line < side; line += label_step) {
    labels.push_back(shorten(grid.label(line), kLongestLabel));
    letters = std::max(letters, width_of(labels.back()));
  }
  const int left = static_cast<int>(letters * kLetterWidth) + 8;
  const bool upright = left <= width;
  const int top = upright ? 18 : left;

  Drawing drawing{static_cast<double>(left + side * width), static_cast<double>(top + side * height)};
  for (int line = 0; line < side; line += label_step) {
    const std::string& label = labels[line / label_step];
    const double x = left + (line + 0.5) * width;
    drawing.elements += svg_text(left - 6, top + (line + 0.5) * height + 4, "tick end", label);
    drawing.elements += upright ? svg_text(x, top - 6, "tick middle", label)
                                : fmt::format(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                                              svg_text(6 - top, x + 4, "tick", label));
  }
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const Link* const link = grid.at(row, column);
      if (link == nullptr) continue;
      const int x = left + column * width;
      const int y = top + row * height;
      const std::string figure = typeset(grid.ranking().text(*link));
      drawing.elements +=
          fmt::format(R"(<path class="{}" d="{}"><title>{} {}</title></path>)", link_style(grid.shade(*link)),
                      svg_box(x, y, width - 1, height - 1), figure, escape(grid.route(*link)));
      if (has_figures) drawing.elements += svg_text(x + 0.5 * width, y + 20, "middle link-figure", figure);
    }
  }
  return drawing;
}

std::string link_map_html(const LinkGrid& grid) {
  std::string legend;
  for (const LinkGrid::Shade shade : kLinkShades) {
    legend +=
        fmt::format(R"(<span><i class="{}"></i>{}</span> )", link_style(shade), typeset(grid.meaning(shade)));
  }
  const std::string_view title = grid.ranking().figure() == LinkFigure::latency ? "Latency" : "Bandwidth";
  return fmt::format("<figure><figcaption><b>{}</b><p class=\"hint\">{}</p></figcaption>{}</figure>\n", title,
                     legend, inline_svg(draw_link_grid(grid), fmt::format("{} between hosts", title)));
}

void add_slow_link_rows(const LinkGrid& grid, std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t kMostRows = 50;
  const LinkRanking& ranking = grid.ranking();
  for (const Link* link : ranking.slow().first(std::min(ranking.slow().size(), kMostRows))) {
    rows.push_back({escape(grid.host(link->from)), escape(grid.host(link->to)), typeset(ranking.text(*link)),
                    three_digits(ranking.slowness(*link)), link->alone ? "yes" : "no"});
  }
}

std::string links_article(const std::string& heading, const Result& launch) {
  // Every host has its own row while a tile can still be seen; past that, the page stays small.
  const int most_side = launch.circumstances.hosts().size() <= 64 ? 64 : 32;
  std::string caption;
  std::string maps;
  std::vector<std::vector<std::string>> rows;
  for (const LinkFigure figure : kLinkFigures) {
    const LinkGrid grid(launch, figure, most_side);
    if (grid.ranking().all().empty()) continue;
    if (caption.empty()) caption = grid.caption();
    maps += link_map_html(grid);
    add_slow_link_rows(grid, rows);
  }
  if (maps.empty()) return "";
  return fmt::format(
      "<article><h3>{}</h3>\n<p class=\"hint\">{} <span class=\"on-screen\">Point at a tile for its "
      "link.</span></p>\n<div class=\"link-maps\">{}</div>\n{}</article>\n",
      escape(heading), caption, maps,
      html_table({"The slowest, from", "To", "Figure", "Times worse than usual", "Confirmed alone"}, rows, 6,
                 "slow-links"));
}

}  // namespace

std::string links_section(const PageContent& content) {
  std::string html;
  for (const Contender& source : content.sources) {
    const auto last = std::ranges::find_if(std::views::reverse(source.launches),
                                           [](const Result& launch) { return !launch.links.empty(); });
    if (last == source.launches.rend()) continue;
    const std::string which =
        source.launches.size() == 1 ? "" : fmt::format(", launch {}", source.launches.rend() - last);
    html += links_article(source.label + which, *last);
  }
  return html;
}

}  // namespace fabmark

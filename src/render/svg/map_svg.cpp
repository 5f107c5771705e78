#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "model/units.hpp"
#include "render/letters.hpp"
#include "render/map.hpp"
#include "render/map_layout.hpp"
#include "render/svg/svg.hpp"

namespace fabmark {
namespace {

constexpr double kCellWidth = 24;
constexpr double kCellHeight = 18;
constexpr std::size_t kMostPanelColumns = 32;
constexpr int kLongestHeading = 56;

std::string triangle(double x, double y, int size, bool points_up) {
  constexpr std::array kHalfWidths{3.0, 4.8, 6.6, 9.0};
  const double half = kHalfWidths.at(size - 1);
  const double rise = (points_up ? 0.8 : -0.8) * half;
  return fmt::format("M{:g} {:g}h{:g}l{:g} {:g}z", x - half, y + rise, 2 * half, -half, -2 * rise);
}

// Collects cells into two paths a verdict, so that a large map is still few elements.
class Tiles {
 public:
  // `side` is as `leaning` gives it.
  void add(double x, double y, Verdict verdict, int side, int size) {
    auto& [tiles, marks] = by_verdict_[verdict];
    tiles += svg_box(x + 1, y + 1, kCellWidth - 2, kCellHeight - 2);
    x += kCellWidth / 2;
    y += kCellHeight / 2;
    if (is_change(verdict)) {
      marks += triangle(x, y, size, verdict == Verdict::slower);
    } else if (verdict == Verdict::unsure) {
      marks += side != 0 ? triangle(x, y, size, side > 0)
                         : fmt::format("M{:g} {:g}a2 2 0 0 0 4 0a2 2 0 0 0 -4 0", x - 2, y);
    }
  }

  std::string elements() const {
    std::string text;
    for (const auto& [verdict, paths] : by_verdict_) {
      text += fmt::format(R"(<g class="{}">{}{}</g>)", name_of(verdict), svg_path("tile", paths.first),
                          svg_path(verdict == Verdict::unsure ? "hollow" : "solid", paths.second));
    }
    return text;
  }

 private:
  std::map<Verdict, std::pair<std::string, std::string>> by_verdict_;
};

// What the page shows on hover: for each row, fields between bars.
std::string column_readings(const MapColumn& column) {
  std::string text;
  for (const Cell* cell : column.cells) {
    if (cell != nullptr) {
      text += fmt::format(
          "{}|{}|{}|{}|{}|{}|{}", format_size(cell->point.bytes), name_of(cell->verdict),
          typeset(format_time(cell->old_us)), typeset(format_time(cell->new_us)), three_digits(cell->ratio),
          cell->interval
              ? fmt::format("{} to {}", three_digits(cell->interval->low), three_digits(cell->interval->high))
              : "",
          cell->of_rank_means ? "mean over ranks"
          : cell->of_means    ? "mean with stalls"
                              : "");
    }
    text += ';';
  }
  return text;
}

Drawing draw_panel(const MapPanel& panel, double threshold, bool for_page) {
  constexpr double kSlant = 0.71;  // the sine and cosine of the headings' angle
  const auto slanted = [](const MapColumn& column) {
    return std::min(width_of(column.label), kLongestHeading) * kLetterWidth * kSlant;
  };
  double left = 0;
  for (const std::string& row : panel.rows)
    left = std::max(left, std::ceil(width_of(row) * kLetterWidth) + 8);
  double top = 0;
  for (const MapColumn& column : panel.columns) top = std::max(top, std::ceil(slanted(column)) + 32);
  const double height = kCellHeight * static_cast<double>(panel.rows.size());

  Drawing drawing{width_of(panel.title) * kLetterWidth * 1.25, top + height,
                  svg_text(0, 13, "title", panel.title)};
  double y = top;
  for (const std::string& row : panel.rows) {
    drawing.elements += svg_text(left - 6, y + 13, "tick quiet end", row);
    y += kCellHeight;
  }
  Tiles tiles;
  double x = left;
  for (const MapColumn& column : panel.columns) {
    const double middle = x + kCellWidth / 2;
    drawing.elements += fmt::format("<text transform=\"translate({:g} {:g}) rotate(-45)\">{}</text>", middle,
                                    top - 5, escape(shorten(column.label, kLongestHeading)));
    drawing.width = std::max({drawing.width, middle + slanted(column), x + kCellWidth});
    y = top;
    const Cell* any = nullptr;
    for (const Cell* cell : column.cells) {
      if (cell != nullptr) {
        tiles.add(x, y, cell->verdict, leaning(*cell, threshold), mark_size(cell->ratio));
        any = cell;
      }
      y += kCellHeight;
    }
    if (for_page && any != nullptr) {
      drawing.elements += fmt::format(R"(<path class="column" d="{}" data-label="{}" data-readings="{}"/>)",
                                      svg_box(x, top, kCellWidth, height),
                                      escape(describe(any->point.series)), column_readings(column));
    }
    x += kCellWidth;
  }
  drawing.elements += tiles.elements();
  return drawing;
}

Drawing draw_key(Verdict verdict, int side, int size, std::string_view words) {
  Tiles tiles;
  tiles.add(0, 0, verdict, side, size);
  return {kCellWidth + 4 + width_of(words) * kLetterWidth, kCellHeight,
          tiles.elements() + svg_text(kCellWidth + 4, 13, "quiet", words)};
}

// Three rows, which may stand side by side.
std::vector<Drawing> draw_map_legend(double threshold) {
  const std::vector<MarkStep> steps = mark_steps(threshold);
  std::vector<Drawing> rows;
  for (const Verdict verdict : {Verdict::slower, Verdict::faster}) {
    std::vector<Drawing> keys{{60, kCellHeight, svg_text(0, 13, "", fmt::format("{} by", name_of(verdict)))}};
    for (const MarkStep& step : steps) keys.push_back(draw_key(verdict, 0, step.size, step.from));
    rows.push_back(flow(keys, HUGE_VAL, 14, 0));
  }
  const std::array others{draw_key(Verdict::same, 0, 1, "within " + steps.front().from),
                          draw_key(Verdict::unsure, 0, 1, "unsure"),
                          draw_key(Verdict::unsure, 1, 2, "unsure, looks slower"),
                          draw_key(Verdict::unsure, -1, 2, "unsure, looks faster")};
  rows.push_back(flow(others, HUGE_VAL, 14, 0));
  return rows;
}

// The first `most` of `sentences`, and how many more there are.
void add_sentences(std::vector<Drawing>& parts, const std::vector<std::string>& sentences, std::size_t most,
                   std::string_view style, double width) {
  std::vector<Drawing> lines;
  for (std::size_t i = 0; i < std::min(most, sentences.size()); ++i) {
    lines.push_back(paragraph(sentences[i], style, width));
  }
  if (sentences.size() > most) {
    lines.push_back(paragraph(fmt::format("and {} more", sentences.size() - most), "quiet", width));
  }
  parts.push_back(flow(lines, 0, 0, 3));
}

}  // namespace

std::string render_map_svg(const Comparison& comparison) {
  std::vector<Drawing> panels;
  for (const MapPanel& panel : lay_out_map(comparison, kMostPanelColumns)) {
    panels.push_back(draw_panel(panel, comparison.threshold, false));
  }
  const Drawing map = flow(panels, 1400, 24, 24);
  const double width = std::max(map.width, 640.0);
  const std::string title = fmt::format("{} against {}", comparison.new_label, comparison.old_label);
  const std::array heading{paragraph(title, "heading", width, 1.5), paragraph(comparison.summary, "", width)};
  std::vector<Drawing> parts{flow(heading, 0, 0, 0), map,
                             flow(draw_map_legend(comparison.threshold), width, 28, 4)};

  std::vector<std::string> regions;
  regions.reserve(comparison.regions.size());
  for (const MapRegion& region : comparison.regions) regions.push_back(region.message);
  add_sentences(parts, regions, 8, "", width);
  std::vector<std::string> unmatched;
  unmatched.reserve(comparison.unmatched.size());
  for (const Unmatched& points : comparison.unmatched) unmatched.push_back(points.message);
  add_sentences(parts, unmatched, 3, "quiet", width);
  add_sentences(parts, comparison.caveats, comparison.caveats.size(), "quiet", width);
  return svg_file(flow(parts, 0, 0, 16), title);
}

std::string render_map_html(const Comparison& comparison) {
  std::string legend;
  for (const Drawing& row : draw_map_legend(comparison.threshold)) legend += inline_svg(row, "Legend");
  std::string panels;
  for (const MapPanel& panel : lay_out_map(comparison, kMostPanelColumns)) {
    panels += inline_svg(draw_panel(panel, comparison.threshold, true), "Map for " + panel.title) + '\n';
  }
  return fmt::format("<div class=\"map-legend\">{}</div>\n<div class=\"map\">\n{}</div>\n", legend, panels);
}

}  // namespace fabmark

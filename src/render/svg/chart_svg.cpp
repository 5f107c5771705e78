#include "render/svg/chart_svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/units.hpp"
#include "render/letters.hpp"
#include "render/log_scale.hpp"
#include "render/svg/svg.hpp"

namespace fabmark {
namespace {

constexpr double kChartWidth = 520;
constexpr double kPlotLeft = 82;
constexpr double kPlotWidth = 420;
constexpr double kPlotTop = 8;
constexpr double kPlotHeight = 220;
constexpr double kPlotBottom = kPlotTop + kPlotHeight;
constexpr double kPlotInset = 12;
constexpr std::size_t kMostMarkers = 48;
// As many as figure.css has.
constexpr std::size_t kColours = 8;
constexpr std::size_t kDashes = 5;

struct PlotArea {
  LogScale sizes;
  LogScale values;

  static double x_at(double position) {
    return kPlotLeft + kPlotInset + position * (kPlotWidth - 2 * kPlotInset);
  }
  static double y_at(double position) { return kPlotBottom - position * kPlotHeight; }
  double x(std::uint64_t bytes) const { return x_at(sizes.position(static_cast<double>(bytes))); }
  double y(double value) const { return y_at(values.position(value)); }
};

std::string curve_style(const Curve& curve) {
  return fmt::format("c{} p{}", curve.colour % kColours, curve.pattern % kDashes);
}

// Curves of one colour have one shape, and a lone point has no dashes to tell them apart by.
std::string_view marker_style(const Curve& curve) { return curve.pattern % 2 == 0 ? "solid" : "open"; }

// The shape follows the colour, so that it tells curves apart in print.
std::string marker(const Curve& curve, double x, double y) {
  constexpr std::array<std::string_view, kColours> kShapes{
      "m-2.5 0a2.5 2.5 0 0 0 5 0a2.5 2.5 0 0 0 -5 0",
      "m-2.3-2.3h4.6v4.6h-4.6z",
      "m0-3.4l3.2 5.6h-6.4z",
      "m0-3.4l3.4 3.4-3.4 3.4-3.4-3.4z",
      "m0 3.4l3.2-5.6h-6.4z",
      "m-1-3.4h2v2.4h2.4v2h-2.4v2.4h-2v-2.4h-2.4v-2h2.4z",
      "m3.4 0l-5.6 3.2v-6.4z",
      "m-3.4 0l5.6 3.2v-6.4z"};
  return fmt::format("M{:.1f} {:.1f}{}", x, y, kShapes.at(curve.colour % kColours));
}

std::string draw_axes(const Chart& chart, const PlotArea& area) {
  std::string grid;
  std::string labels;
  for (const auto& [position, label] : area.sizes.ticks) {
    grid += fmt::format("M{:.1f} {}v{}", PlotArea::x_at(position), kPlotTop, kPlotHeight);
    labels += svg_text(PlotArea::x_at(position), kPlotBottom + 15, "tick quiet middle", label);
  }
  for (const auto& [position, label] : area.values.ticks) {
    grid += fmt::format("M{} {:.1f}h{}", kPlotLeft, PlotArea::y_at(position), kPlotWidth);
    labels += svg_text(kPlotLeft - 6, PlotArea::y_at(position) + 4, "tick quiet end", typeset(label));
  }
  return svg_path("grid", grid) + svg_path("frame", svg_box(kPlotLeft, kPlotTop, kPlotWidth, kPlotHeight)) +
         labels + svg_text(kPlotLeft + kPlotWidth / 2, kPlotBottom + 33, "middle", "Size") +
         fmt::format("<g transform=\"rotate(-90)\">{}</g>",
                     svg_text(-kPlotTop - kPlotHeight / 2, 12, "middle", chart.axis_label()));
}

std::string draw_marks(const Chart& chart, const PlotArea& area) {
  constexpr std::size_t kLabelRows = 8;
  std::string elements;
  for (std::size_t i = 0; i < chart.marks.size(); ++i) {
    const double x = area.x(chart.marks[i].bytes);
    const bool on_left = x > kPlotLeft + kPlotWidth / 2;
    elements += svg_path("rule quiet", fmt::format("M{:.1f} {}v{}", x, kPlotTop, kPlotHeight)) +
                svg_text(x + (on_left ? -4 : 4), kPlotTop + 14 * static_cast<double>(1 + i % kLabelRows),
                         on_left ? "tick end" : "tick", shorten(chart.marks[i].label, 32));
  }
  return elements;
}

// What the page shows on hover: for each point, fields between bars.
std::string curve_readings(const Curve& curve, Quantity quantity, const PlotArea& area, double shift) {
  const auto shown = [&](double value) { return typeset(format_value(quantity, value)); };
  std::string text;
  for (const ChartPoint& point : curve.points) {
    text += fmt::format("{:.1f}|{:.1f}|{}|{}|{};", area.x(point.bytes) + shift, area.y(point.value),
                        format_size(point.bytes), shown(point.value),
                        point.band ? shown(point.band->low) + " to " + shown(point.band->high) : "");
  }
  return text;
}

std::string draw_curve(const Curve& curve, const PlotArea& area, double shift) {
  const std::vector<ChartPoint>& points = curve.points;
  std::string line;
  std::string markers;
  std::string band;
  std::vector<std::string> way_back;  // the lower edge of the band that is open
  std::string whiskers;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const ChartPoint& point = points[i];
    const double x = area.x(point.bytes) + shift;
    const bool goes_on = i + 1 < points.size() && points[i + 1].joined;
    line += fmt::format("{}{:.1f} {:.1f}", point.joined ? 'L' : 'M', x, area.y(point.value));
    if (points.size() <= kMostMarkers || (!point.joined && !goes_on)) {
      markers += marker(curve, x, area.y(point.value));
    }
    if (!point.band) continue;
    const double low = area.y(point.band->low);
    const double high = area.y(point.band->high);
    const bool band_goes_on = goes_on && points[i + 1].band;
    if (way_back.empty() && !band_goes_on) {
      whiskers += fmt::format("M{:.1f} {:.1f}V{:.1f}", x, low, high);
      continue;
    }
    band += fmt::format("{}{:.1f} {:.1f}", way_back.empty() ? 'M' : 'L', x, high);
    way_back.push_back(fmt::format("L{:.1f} {:.1f}", x, low));
    for (; !band_goes_on && !way_back.empty(); way_back.pop_back()) band += way_back.back();
  }
  return svg_path("band", band) + svg_path("whisker", whiskers) + svg_path("line", line) +
         svg_path(marker_style(curve), markers);
}

Drawing draw_chart_legend(const Chart& chart) {
  constexpr double kSample = 32;
  std::vector<Drawing> keys;
  for (const Curve& curve : chart.curves) {
    if (curve.label.empty()) continue;
    const std::array key{
        Drawing{kSample, kLineHeight,
                fmt::format(R"(<g class="{}">{}{}</g>)", curve_style(curve), svg_path("line", "M0 9h26"),
                            svg_path(marker_style(curve), marker(curve, 13, 9)))},
        paragraph(curve.label, "", kChartWidth - kSample - 1)};
    Drawing& drawn = keys.emplace_back(flow(key, HUGE_VAL, 1, 0));
    drawn.elements =
        fmt::format(R"(<g class="key" data-label="{}">{}</g>)", escape(curve.label), drawn.elements);
  }
  // In columns of one width.
  double widest = 0;
  for (const Drawing& key : keys) widest = std::max(widest, key.width);
  for (Drawing& key : keys) key.width = widest;
  const Drawing legend = flow(keys, kChartWidth - kSample, 12, 0);
  // Under the plot's left edge, where there is room.
  const double indent = std::clamp(kChartWidth - legend.width, 0.0, kPlotLeft);
  return {kChartWidth, legend.height,
          fmt::format("<g transform=\"translate({:.0f})\">{}</g>", indent, legend.elements)};
}

Drawing draw_chart(const Chart& chart, bool for_page) {
  const PlotArea area{size_scale(chart, 8), value_scale(chart, 8)};
  Drawing plot{kChartWidth, kPlotBottom + 40, draw_axes(chart, area) + draw_marks(chart, area)};
  // With one size, as a barrier has, the curves are points that stand side by side.
  const auto count = static_cast<double>(chart.curves.size());
  const double pitch = area.sizes.high > area.sizes.low ? 0 : std::min(24.0, kPlotWidth / (count + 1));
  double shift = -pitch * (count - 1) / 2;
  for (const Curve& curve : chart.curves) {
    const std::string data = for_page
                                 ? fmt::format(R"( data-label="{}" data-readings="{}")", escape(curve.label),
                                               curve_readings(curve, chart.quantity, area, shift))
                                 : "";
    plot.elements += fmt::format("\n<g class=\"curve {}\"{}>{}</g>", curve_style(curve), data,
                                 draw_curve(curve, area, shift));
    shift += pitch;
  }
  const std::array parts{for_page ? Drawing{} : paragraph(chart.title, "title", kChartWidth, 1.2), plot,
                         draw_chart_legend(chart)};
  return flow(parts, 0, 0, 0);
}

}  // namespace

std::string render_charts_svg(std::span<const Chart> charts, std::string_view caption,
                              std::string_view warning) {
  constexpr double kGap = 16;
  std::vector<Drawing> panels;
  for (const Chart& chart : charts) panels.push_back(draw_chart(chart, false));
  const double across = charts.size() > 4 ? 3 : 2;
  const Drawing grid = flow(panels, across * (kChartWidth + kGap), kGap, kGap);
  const std::array parts{paragraph(warning, "warning", grid.width), grid,
                         paragraph(caption, "tick quiet", grid.width, 0.9)};
  return svg_file(flow(parts, 0, 0, 8), charts.size() == 1 ? charts.front().title : "fabmark results");
}

std::string render_chart_html(const Chart& chart) {
  return inline_svg(draw_chart(chart, true), fmt::format("{} of {}", chart.axis_label(), chart.title));
}

}  // namespace fabmark

#include "render/text/chart_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "analysis/compare/conditions.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "render/letters.hpp"
#include "render/log_scale.hpp"
#include "render/text/ink.hpp"

namespace fabmark {
namespace {

constexpr int kPlotRows = 16;
constexpr int kValueColumns = 10;
constexpr int kSizeLabelColumns = 9;
constexpr char kOverlap = '*';

char symbol_of(std::size_t curve) {
  constexpr std::string_view kSymbols = "ox+#@%=svzwnabcdefghkmpqrtuy";
  return kSymbols[curve % kSymbols.size()];
}

Ink ink_of_curve(std::size_t curve) {
  constexpr std::array kInks{Ink::cyan, Ink::red, Ink::green, Ink::magenta, Ink::yellow, Ink::blue};
  return kInks.at(curve % kInks.size());
}

class Canvas {
 public:
  explicit Canvas(int width) : width_(width), rows_(kPlotRows, std::vector<Spot>(width)) {}

  int column(double position) const { return static_cast<int>(std::lround(position * (width_ - 1))); }
  static int row(double position) { return static_cast<int>(std::lround((1 - position) * (kPlotRows - 1))); }

  // Lines and rules give way to everything that is there already.
  void trace(int at_row, int at_column, char letter, Ink ink) {
    Spot& spot = rows_[at_row][at_column];
    if (spot.letter == ' ') spot = {letter, ink};
  }

  void point(int at_row, int at_column, char symbol, Ink ink) {
    Spot& spot = rows_[at_row][at_column];
    spot = spot.is_point && spot.letter != symbol ? Spot{kOverlap, Ink::bold, true} : Spot{symbol, ink, true};
  }

  std::string line(int at_row, bool colour) const {
    std::string text;
    for (const Spot& spot : rows_[at_row])
      text += inked({&spot.letter, 1}, spot.ink, colour && spot.letter != ' ');
    return text;
  }

 private:
  struct Spot {
    char letter = ' ';
    Ink ink = Ink::faint;
    bool is_point = false;
  };

  int width_;
  std::vector<std::vector<Spot>> rows_;
};

void plot_curve(Canvas& canvas, const Curve& curve, std::size_t index, const LogScale& sizes,
                const LogScale& values) {
  int last_column = 0;
  double last_height = 0;
  for (const ChartPoint& point : curve.points) {
    const int column = canvas.column(sizes.position(static_cast<double>(point.bytes)));
    const double height = values.position(point.value);
    for (int between = last_column + 1; point.joined && between < column; ++between) {
      const double share = static_cast<double>(between - last_column) / (column - last_column);
      canvas.trace(Canvas::row(std::lerp(last_height, height, share)), between, '.', ink_of_curve(index));
    }
    canvas.point(Canvas::row(height), column, symbol_of(index), ink_of_curve(index));
    last_column = column;
    last_height = height;
  }
}

std::string size_axis_text(const Canvas& canvas, const LogScale& sizes, int width) {
  std::string rule(width, '-');
  std::string labels;
  for (const auto& [position, label] : sizes.ticks) {
    const int column = canvas.column(position);
    const int start = kValueColumns + 2 + column - width_of(label) / 2;
    if (start <= width_of(labels)) continue;
    rule[column] = '+';
    labels.resize(start, ' ');
    labels += label;
  }
  return fmt::format("{:{}} '{}\n{}\n", "", kValueColumns, rule, labels);
}

// With one size there is no curve to draw, and the figures themselves say more.
std::string single_size_text(const Chart& chart) {
  std::string text;
  for (const Curve& curve : chart.curves) {
    const ChartPoint& point = curve.points.front();
    text += ended(fmt::format("{:>{}} at {}  {}", format_value(chart.quantity, point.value), kValueColumns,
                              format_size(point.bytes), printable(curve.label)));
  }
  return text;
}

}  // namespace

std::string render_chart_text(const Chart& chart, int columns, bool colour) {
  const int width =
      std::clamp(columns - kValueColumns - 2 - kSizeLabelColumns / 2, 3 * kSizeLabelColumns + 1, 92);
  const LogScale sizes = size_scale(chart, (width - 1) / kSizeLabelColumns);
  const LogScale values = value_scale(chart, kPlotRows / 2);
  std::string text = fmt::format("{}: {}\n", inked(printable(chart.title), Ink::bold, colour),
                                 lower_case(chart.axis_label()));
  if (sizes.high <= sizes.low) return text + single_size_text(chart);

  Canvas canvas(width);
  std::string legend;
  const auto add_key = [&](char symbol, Ink ink, const std::string& words) {
    std::string key = inked({&symbol, 1}, ink, colour);
    for (const std::string& line : wrap_words(words, width)) {
      legend += fmt::format("{:{}}  {} {}\n", "", kValueColumns, std::exchange(key, " "), line);
    }
  };
  for (std::size_t i = 0; i < chart.curves.size(); ++i) {
    plot_curve(canvas, chart.curves[i], i, sizes, values);
    if (!chart.curves[i].label.empty()) add_key(symbol_of(i), ink_of_curve(i), chart.curves[i].label);
  }
  if (chart.curves.size() > 1) add_key(kOverlap, Ink::bold, "more than one");
  for (const ChartMark& mark : chart.marks) {
    const int column = canvas.column(sizes.position(static_cast<double>(mark.bytes)));
    for (int row = 0; row < kPlotRows; ++row) canvas.trace(row, column, ':', Ink::faint);
    add_key(':', Ink::faint, fmt::format("{} at {}", mark.label, format_size(mark.bytes)));
  }

  std::vector<std::string> labels(kPlotRows);
  for (const auto& [position, label] : values.ticks) labels[Canvas::row(position)] = label;
  for (int row = 0; row < kPlotRows; ++row) {
    text += ended(fmt::format("{:>{}} {}{}", labels[row], kValueColumns, labels[row].empty() ? '|' : '+',
                              canvas.line(row, colour)));
  }
  return text + size_axis_text(canvas, sizes, width) + legend;
}

std::string render_plots(std::span<const Contender> sources, int columns, bool colour) {
  std::string text;
  for (const ChartPair& pair : plan_charts(sources)) {
    const Chart& chart = pair.chart_of(std::nullopt);
    text += '\n' + (chart.curves.empty() ? printable(chart.title) + '\n'
                                         : render_chart_text(chart, columns, colour));
    for (const std::string& sentence : pair.missing) text += fmt::format("  {}\n", printable(sentence));
  }
  if (const std::string warning = describe_machine_difference(sources); !warning.empty()) {
    text += '\n';
    for (const std::string& line : wrap_words("warning: " + warning, std::max(columns, 20)))
      text += line + '\n';
  }
  return text;
}

}  // namespace fabmark

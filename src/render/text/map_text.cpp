#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "render/letters.hpp"
#include "render/map.hpp"
#include "render/map_layout.hpp"
#include "render/text/ink.hpp"

namespace fabmark {
namespace {

constexpr int kNarrowestMap = 44;
constexpr int kMarkColumns = 5;
constexpr int kGapAroundSizes = 4;

Ink ink_of(Verdict verdict) {
  if (verdict == Verdict::slower) return Ink::red;
  if (verdict == Verdict::faster) return Ink::cyan;
  return verdict == Verdict::unsure ? Ink::yellow : Ink::faint;
}

std::string change_letters(Verdict verdict, int size) {
  return std::string(size, verdict == Verdict::slower ? '+' : '-');
}

std::string cell_letters(const Cell& cell, double threshold) {
  if (is_change(cell.verdict)) return change_letters(cell.verdict, mark_size(cell.ratio));
  if (cell.verdict == Verdict::same) return ".";
  const int side = leaning(cell, threshold);
  if (side == 0) return "?";
  return side > 0 ? "?+" : "?-";
}

int indent_of(const MapPanel& panel) {
  int widest = 0;
  for (const std::string& row : panel.rows) widest = std::max(widest, width_of(row));
  return widest + kGapAroundSizes;
}

// Each heading on a line of its own, with a guide down to its column.
std::string stair_of_headings(const MapPanel& panel, int indent, int columns, bool colour) {
  std::string text;
  std::string guides(indent, ' ');
  for (const MapColumn& column : panel.columns) {
    text += inked(guides, Ink::faint, colour) +
            shorten(column.label, std::max(kMarkColumns, columns - width_of(guides))) + '\n';
    guides += fmt::format("{:<{}}", '|', kMarkColumns);
  }
  return text;
}

std::string panel_text(const MapPanel& panel, double threshold, int columns, bool colour) {
  const int indent = indent_of(panel);
  std::string headings(indent, ' ');
  std::vector<int> widths;
  for (const MapColumn& column : panel.columns) {
    const std::string label = printable(column.label);
    widths.push_back(std::max(kMarkColumns, width_of(label) + 2));
    headings += label + std::string(widths.back() - width_of(label), ' ');
  }
  std::string text = inked(panel.title, Ink::bold, colour) + '\n';
  if (std::accumulate(widths.begin(), widths.end(), indent) - 2 < columns) {
    text += ended(headings);
  } else {
    text += stair_of_headings(panel, indent, columns, colour);
    widths.assign(widths.size(), kMarkColumns);
  }

  for (std::size_t row = 0; row < panel.rows.size(); ++row) {
    std::string line = fmt::format("{:>{}}  ", panel.rows[row], indent - 2);
    for (std::size_t column = 0; column < widths.size(); ++column) {
      const Cell* cell = panel.columns[column].cells[row];
      const std::string mark = cell != nullptr ? cell_letters(*cell, threshold) : "";
      if (cell != nullptr) line += inked(mark, ink_of(cell->verdict), colour);
      line.append(widths[column] - mark.size(), ' ');
    }
    text += ended(line);
  }
  return text;
}

std::string legend_text(double threshold, bool colour) {
  const std::vector<MarkStep> steps = mark_steps(threshold);
  std::string text;
  for (const Verdict verdict : {Verdict::slower, Verdict::faster}) {
    text += verdict == Verdict::slower ? "slower" : "faster";
    for (const MarkStep& step : steps) {
      text += fmt::format("  {} {}", inked(change_letters(verdict, step.size), ink_of(verdict), colour),
                          step.from);
    }
    text += '\n';
  }
  const auto unsure = [&](std::string_view mark) { return inked(mark, ink_of(Verdict::unsure), colour); };
  return text + fmt::format("unsure  {}  {} looks slower  {} looks faster\nsame    {} within {}\n",
                            unsure("?"), unsure("?+"), unsure("?-"),
                            inked(".", ink_of(Verdict::same), colour), steps.front().from);
}

}  // namespace

std::string render_map_text(const Comparison& comparison, int columns, bool colour) {
  columns = std::max(columns, kNarrowestMap);
  // A first layout tells the room needed for the sizes, and for a last heading that runs past its column.
  int indent = 0;
  int overhang = kMarkColumns;
  for (const MapPanel& panel : lay_out_map(comparison, columns)) {
    indent = std::max(indent, indent_of(panel));
    for (const MapColumn& column : panel.columns) overhang = std::max(overhang, width_of(column.label));
  }
  const int room = std::max(0, columns - indent - std::min(overhang, columns / 2));
  std::string text;
  for (const MapPanel& panel : lay_out_map(comparison, 1 + room / kMarkColumns)) {
    text += panel_text(panel, comparison.threshold, columns, colour) + '\n';
  }
  return text + legend_text(comparison.threshold, colour);
}

}  // namespace fabmark

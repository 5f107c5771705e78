#include "render/text/table.hpp"

#include <algorithm>

#include "render/letters.hpp"
#include "render/text/ink.hpp"

namespace fabmark {

void Table::add_row(std::vector<std::string> cells, std::string_view remark) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back({std::move(cells), printable(remark)});
}

std::string Table::text() const {
  std::vector<int> widths(columns_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.cells.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row.cells[i]));
  }
  Row headings;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    headings.cells.push_back(printable(columns_[i].heading));
    if (widths[i] > 0) widths[i] = std::max(widths[i], width_of(headings.cells[i]));
  }

  std::string text;
  const auto print = [&](const Row& row) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(row.cells[i]), ' ');
      line += "  " + (columns_[i].align == Align::left ? row.cells[i] + padding : padding + row.cells[i]);
    }
    line = ended(line + "  " + row.remark);
    if (line != "\n") text += line;
  };
  print(headings);
  for (const Row& row : rows_) print(row);
  return text;
}

}  // namespace fabmark

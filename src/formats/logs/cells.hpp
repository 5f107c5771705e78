#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/logs/lines.hpp"
#include "model/units.hpp"

namespace fabmark::logs {

// A figure as a log printed it. One that is missing, or too small for its decimals, is false.
struct Printed {
  double value = 0;
  double rounding = 0;  // the share by which it can be off

  explicit operator bool() const { return value > 0; }
  Printed times(double factor) const { return {value * factor, rounding}; }
  // The same, without the noise that the product has in its last digits.
  Printed converted(double factor) const {
    return factor == 1 ? *this : Printed{significant(value * factor), rounding};
  }
};

struct Cell {
  enum class Kind { integer, decimal, not_a_number, passed, failed, unchecked };

  Kind kind = Kind::integer;
  double value = 0;
  double step = 1;  // of its last digit

  bool is_integer() const { return kind == Kind::integer && value >= 0; }
  bool has_two_decimals() const { return kind == Kind::decimal && step < 0.02; }
  std::uint64_t whole() const { return is_integer() ? static_cast<std::uint64_t>(value) : 0; }
  Printed printed() const { return value > 0 ? Printed{value, step / 2 / value} : Printed{}; }
};

// Empty unless the word is a number below 10^15 and not negative, -1, nan, inf, Pass, Fail or N/A.
std::optional<Cell> to_cell(std::string_view word);

// Gathers the cells of one row, even where another process wrote into the middle of it.
class RowCells {
 public:
  // Starts a table whose header is `header`.
  void expect(std::size_t columns, const Line& header);

  // Whether `text` adds to a row that had broken off. If so, the line holds nothing else.
  bool resume(const Line& line, std::string_view text);
  // Reads the cells at the start of `text` and returns what follows them.
  std::string_view scan(std::string_view text);
  // Makes the scanned cells a row, whole or not. Refuses them if they cannot be one.
  void begin(const Line& line, std::string_view rest);

  const std::vector<Cell>& scanned() const { return scanned_; }
  bool fills_row() const { return scanned_.size() == columns_; }
  // Whether `begin` or `resume` has just completed the row.
  bool is_whole() const { return whole_; }
  const Cell& operator[](std::size_t column) const { return row_.at(column); }
  Printed figure(std::optional<std::size_t> column) const {
    return column ? row_.at(*column).printed() : Printed{};
  }
  // The first row that was never completed.
  std::optional<std::size_t> broken_line() const { return lost_ ? lost_ : waiting_; }

 private:
  void settle(const Line& line);

  std::size_t columns_ = 0;
  std::size_t width_ = 0;
  std::vector<Cell> scanned_;
  std::vector<Cell> row_;
  bool whole_ = false;
  std::optional<std::size_t> waiting_;
  std::optional<std::size_t> lost_;
};

}  // namespace fabmark::logs

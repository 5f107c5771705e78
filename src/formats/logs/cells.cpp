#include "formats/logs/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/text.hpp"

namespace fabmark::logs {
namespace {

constexpr std::size_t kMostDigits = 15;  // a double holds them exactly
constexpr auto kPowersOfTen = [] {
  std::array<double, kMostDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// Removes the number at the start of `word`. It is read by hand for the place of its last digit.
std::optional<Cell> take_number(std::string_view& word) {
  std::uint64_t digits = 0;
  std::size_t end = 0;
  const auto read_digits = [&] {
    const std::size_t begin = end;
    for (; end < word.size() && is_digit(word[end]); ++end) digits = 10 * digits + (word[end] - '0');
    return end - begin;
  };
  const std::size_t units = read_digits();
  std::size_t decimals = 0;
  if (end + 1 < word.size() && word[end] == '.' && is_digit(word[end + 1])) {
    ++end;
    decimals = read_digits();
  }
  if (units == 0 || units + decimals > kMostDigits) return std::nullopt;
  const double scale = kPowersOfTen[decimals];
  Cell cell{decimals > 0 ? Cell::Kind::decimal : Cell::Kind::integer, static_cast<double>(digits) / scale,
            1 / scale};
  word.remove_prefix(end);
  if (word.starts_with("e+") || word.starts_with("e-")) {
    const auto exponent = to_number<int>(word.substr(word[1] == '+' ? 2 : 1, 3));
    if (!exponent || word.size() != 4 || *exponent > 15) return std::nullopt;
    const double factor = std::pow(10.0, *exponent);
    cell = {Cell::Kind::decimal, cell.value * factor, cell.step * factor};
    word = {};
  }
  return cell.value < kPowersOfTen.back() ? std::optional(cell) : std::nullopt;
}

// A cell with the start of someone's message stuck to it: "0.55[node1:77] ..." or "-1node1:21:21 [0] ...".
std::optional<Cell> glued_cell(std::string_view word, std::string_view rest) {
  const bool names_a_process = word.contains(":");
  if (names_a_process && word.starts_with("-1")) return to_cell("-1");
  if (names_a_process && word.starts_with("N/A")) return to_cell("N/A");
  if (names_a_process && word.starts_with('0') && word[1] != '.' && rest.contains("NCCL")) return Cell{};
  const auto cell = take_number(word);
  if (!cell || word.empty() ||
      !(is_letter(word.front()) || std::string_view("[(*").contains(word.substr(0, 1))))
    return {};
  return names_a_process || (cell->has_two_decimals() && !rest.empty()) ? cell : std::nullopt;
}

bool starts_like_a_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+') || text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && is_digit(text.front());
}

}  // namespace

std::optional<Cell> to_cell(std::string_view word) {
  if (word.empty()) return std::nullopt;
  if (is_digit(word.front())) {
    const auto cell = take_number(word);
    return word.empty() ? cell : std::nullopt;
  }
  if (word == "-1") return Cell{.value = -1};
  if (word == "Pass") return Cell{Cell::Kind::passed};
  if (word == "Fail") return Cell{Cell::Kind::failed};
  if (word == "N/A") return Cell{Cell::Kind::unchecked};
  if (word == "nan" || word == "-nan" || word == "inf") return Cell{Cell::Kind::not_a_number};
  return std::nullopt;
}

void RowCells::expect(std::size_t columns, const Line& header) {
  columns_ = columns;
  width_ = header.width;
  waiting_ = lost_ = std::nullopt;
}

std::string_view RowCells::scan(std::string_view text) {
  scanned_.clear();
  while (!text.empty() && scanned_.size() <= columns_) {
    const std::string_view before = text;
    const std::string_view word = take_word(text);
    if (const auto cell = to_cell(word)) {
      scanned_.push_back(*cell);
      continue;
    }
    const auto glued = scanned_.empty() && !word.starts_with("-1") ? std::nullopt : glued_cell(word, text);
    if (!glued) return trim(before);
    scanned_.push_back(*glued);
    return trim(before).substr(std::min(word.find_first_not_of("-.0123456789"), word.size()), 1);
  }
  return trim(text);
}

bool RowCells::resume(const Line& line, std::string_view text) {
  whole_ = false;
  if (!waiting_) return false;
  scan(text);
  // A lone integer more likely starts a sentence or the next row.
  const bool is_figures = scanned_.size() > 1 || (scanned_.size() == 1 && !scanned_.front().is_integer());
  if (!is_figures || fills_row() || row_.size() + scanned_.size() > columns_) return false;
  row_.insert(row_.end(), scanned_.begin(), scanned_.end());
  settle(line);
  return true;
}

void RowCells::begin(const Line& line, std::string_view rest) {
  if (scanned_.size() > columns_) refuse(line.number, "the row has more cells than its header has columns");
  if (!fills_row() && line.ended && starts_like_a_number(rest))
    refuse(line.number, fmt::format("'{:.40}' is not a number as the peers print them", take_word(rest)));
  lost_ = broken_line();
  waiting_ = line.number;
  row_.swap(scanned_);
  settle(line);
}

void RowCells::settle(const Line& line) {
  whole_ = row_.size() == columns_;
  if (whole_ && !line.ended) {
    const Cell& last = row_.back();
    const bool is_number = last.kind == Cell::Kind::integer || last.kind == Cell::Kind::decimal;
    whole_ = !is_number || last.has_two_decimals() || line.width >= width_;
  }
  if (!whole_) return;
  waiting_.reset();
  width_ = line.width;
}

}  // namespace fabmark::logs

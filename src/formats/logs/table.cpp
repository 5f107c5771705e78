#include "formats/logs/table.hpp"

namespace fabmark::logs {
namespace {

constexpr std::size_t kMostLogPoints = 5'000'000;
constexpr std::size_t kMostLogTables = 1'000'000;

}  // namespace

void Table::check_rows(const RowCells& cells, std::size_t header_line) {
  if (const auto broken = cells.broken_line()) {
    cut_off(*broken, kBrokenRow);
  } else if (rows.empty()) {
    cut_off(header_line, fmt::format("the table of {} has no rows", describe(series)));
  }
}

void Tables::count(std::size_t points, std::size_t line) {
  points_ += points;
  if (points_ > kMostLogPoints) refuse(line, fmt::format("more than the limit of {} points", kMostLogPoints));
}

void Tables::add(Table table, std::size_t line) {
  if (all.size() == kMostLogTables)
    refuse(line, fmt::format("more than the limit of {} tables", kMostLogTables));
  count(table.origin->ranks.size(), line);  // each launch gets a copy of them
  if (table.rows.size() < table.rows.capacity() / 2) table.rows.shrink_to_fit();
  all.push_back(std::move(table));
}

void Tables::add_note(const std::shared_ptr<const Circumstances>& origin, std::size_t line,
                      std::string_view text) {
  add({.origin = origin, .notes = {fmt::format("line {}: {:.200}", line, text)}}, line);
}

void Tables::add_cut_off(const std::shared_ptr<const Circumstances>& origin, std::size_t line,
                         std::string_view cause) {
  add({.origin = origin}, line);
  all.back().cut_off(line, cause);
}

std::shared_ptr<const Circumstances> origin_named(std::string tool) {
  return std::make_shared<const Circumstances>(Circumstances{.tool = std::move(tool)});
}

std::string name_sides(std::string_view first, std::string_view second) {
  return first == second ? fmt::format("{:.20}", first) : fmt::format("{:.20}:{:.20}", first, second);
}

}  // namespace fabmark::logs

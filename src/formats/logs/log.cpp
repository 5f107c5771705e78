#include "formats/logs/log.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "formats/logs/figures.hpp"
#include "formats/logs/table.hpp"

namespace fabmark {
namespace {

using logs::Row;

std::vector<logs::Table> read_tables(std::string_view text, const LogHints& hints) {
  logs::Tables tables(hints);
  const std::array readers{omb_reader(tables), imb_reader(tables), nccl_reader(tables), ucx_reader(tables)};
  logs::Reader* active = nullptr;
  logs::Lines lines(text);
  for (logs::Line line; lines.next(line);) {
    const auto* const first_gap = std::ranges::find_if_not(line.text, logs::is_digit);
    const bool is_row = first_gap == line.text.end() || *first_gap == ' ';
    for (const auto& reader : readers) {
      if (is_row) break;
      if (reader.get() == active || !reader->recognises(line.text)) continue;
      if (active != nullptr) active->close();
      active = reader.get();
      break;
    }
    if (active != nullptr) active->read(line);
  }
  if (active != nullptr) active->close();
  return std::move(tables.all);
}

// Rows of one size in one table are not separate launches, so the middle one stands for them.
void keep_one_row_a_size(logs::Table& table) {
  std::vector<Row>& rows = table.rows;
  if (std::ranges::adjacent_find(rows, std::greater_equal{}, &Row::bytes) == rows.end()) return;
  std::ranges::sort(rows, {}, [](const Row& row) {
    return std::tuple(row.bytes, row.status != kWrongData, row.time.value + row.mean.value,
                      -row.bandwidth.value);
  });
  auto kept = rows.begin();
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last = std::ranges::upper_bound(first, rows.end(), first->bytes, {}, &Row::bytes);
    if (last - first > 1 && first->bytes > 0)
      table.notes.emplace_back("where one table repeats a size, its median row is taken");
    *kept++ = first->status == kWrongData ? *first : first[(last - first) / 2];
    first = last;
  }
  rows.erase(kept, rows.end());
}

// Deals tables to launches, so that none holds a point twice or mixes tools or hosts.
class Dealer {
 public:
  std::size_t launch_of(const logs::Table& table) {
    if (table.origin.get() != origin_) {
      origin_ = table.origin.get();
      std::string key = origin_->tool;
      for (const auto& [name, version] : origin_->versions) key += '\n' + version;
      for (const RankPlace& place : origin_->ranks) key += '\n' + place.host;
      source_ = &sources_[key];
    }
    auto& repeats = source_->repeats[table.series];
    std::size_t repeat = 0;
    counts_.clear();
    for (const Row& row : table.rows) repeat = std::max(repeat, *counts_.emplace_back(&repeats[row.bytes]));
    for (std::size_t* count : counts_) *count = repeat + 1;
    if (repeat == source_->launches.size()) source_->launches.push_back(launches_++);
    return source_->launches[repeat];
  }

 private:
  struct Source {
    std::map<Series, std::map<std::uint64_t, std::size_t>> repeats;
    std::vector<std::size_t> launches;
  };

  std::map<std::string, Source> sources_;
  const Circumstances* origin_ = nullptr;
  Source* source_ = nullptr;
  std::vector<std::size_t*> counts_;
  std::size_t launches_ = 0;
};

void add_remarks(std::vector<std::string>& remarks, std::vector<std::string>& more) {
  constexpr std::size_t kMostRemarks = 100;
  for (std::string& remark : more) {
    if (remarks.size() < kMostRemarks && !std::ranges::contains(remarks, remark))
      remarks.push_back(std::move(remark));
  }
}

Result join_tables(const std::vector<logs::Table*>& tables) {
  Result result{.complete = true};
  std::size_t points = 0;
  for (const logs::Table* table : tables) points += table->rows.size();
  result.measurements.reserve(points);
  for (logs::Table* table : tables) {
    if (result.measurements.empty()) result.circumstances = *table->origin;
    add_measurements(*table, result.measurements);
    for (const Row& row : table->rows) {
      if (row.status == kWrongData)
        table->errors.push_back("wrong data in " + describe(Point{table->series, row.bytes}));
    }
    add_remarks(result.notes, table->notes);
    add_remarks(result.errors, table->errors);
    result.complete = result.complete && table->complete;
    table->rows = std::vector<Row>();  // so that the next launch can use their memory
  }
  return result;
}

}  // namespace

std::vector<Result> read_log(std::string_view text, const LogHints& hints) {
  std::vector<logs::Table> tables = read_tables(text, hints);
  if (tables.empty()) return {};
  if (std::ranges::all_of(tables, [](const logs::Table& table) { return table.rows.empty(); })) {
    const logs::Table& first = tables.front();
    throw UsageError("no results: {}", (first.errors.empty() ? first.notes : first.errors).at(0));
  }

  // A table without rows speaks in the launch of the one before it.
  std::vector<std::vector<logs::Table*>> launches(1);
  Dealer dealer;
  std::size_t launch = 0;
  for (logs::Table& table : tables) {
    keep_one_row_a_size(table);
    if (!table.rows.empty()) launch = dealer.launch_of(table);
    if (launch == launches.size()) launches.emplace_back();
    launches[launch].push_back(&table);
  }
  std::vector<Result> results;
  results.reserve(launches.size());
  for (const auto& members : launches) results.push_back(join_tables(members));
  return results;
}

}  // namespace fabmark

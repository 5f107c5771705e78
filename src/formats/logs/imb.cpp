#include <algorithm>
#include <set>

#include "formats/logs/imb_series.hpp"
#include "formats/logs/names.hpp"
#include "model/quantities.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark::logs {
namespace {

struct ImbColumns {
  std::size_t count = 0;
  std::optional<std::size_t> group, size, time, mean, bandwidth, rate, defects;
  bool has_lone_time = false;
};

std::optional<ImbColumns> parse_imb_columns(std::string_view text) {
  if (!text.contains("#repetitions")) return std::nullopt;
  ImbColumns columns;
  for (; !text.empty(); ++columns.count) {
    const std::string_view name = take_word(text);
    if (name == "Group") columns.group = columns.count;
    if (name == "#bytes") columns.size = columns.count;
    if (name == "t[usec]") columns.has_lone_time = true;
    if (name == "t[usec]" || name == "t_max[usec]" || name == "t_pure[usec]") columns.time = columns.count;
    if (name == "t_avg[usec]") columns.mean = columns.count;
    if (name == "Mbytes/sec") columns.bandwidth = columns.count;
    if (name == "Msg/sec") columns.rate = columns.count;
    if (name == "defects") columns.defects = columns.count;
  }
  return columns;
}

bool is_imb_banner(std::string_view comment) {
  return comment.starts_with("Intel") && comment.contains("MPI Benchmark");
}

std::optional<std::string_view> imb_failure(std::string_view rest) {
  if (rest.starts_with("time-out")) return "not measured: IMB's time limit (-time) was over";
  if (rest.starts_with("out-of-mem")) return "not measured: out of memory by IMB's limit (-mem)";
  if (rest.starts_with("int-overflow")) return "not measured: the size overflows an int";
  return std::nullopt;
}

class ImbReader final : public Reader {
 public:
  explicit ImbReader(Tables& tables) : tables_(tables) {}

  bool recognises(std::string_view text) const override {
    const std::string_view comment = comment_of(text);
    return is_imb_banner(comment) || comment.starts_with("Benchmarking ") ||
           comment.starts_with("MPI_Datatype") || comment.starts_with("Calling sequence") ||
           (comment.contains("IMB-") && comment.contains(" -")) || text.contains("#repetitions");
  }

  void read(const Line& line) override {
    last_line_ = line.number;
    if (table_ && read_row(line)) return;
    if (const auto columns = parse_imb_columns(line.text); columns && line.ended)
      return start_table(line, *columns);
    if (const std::string_view comment = comment_of(line.text); !comment.empty()) read_comment(line, comment);
  }

  void close() override {
    end_run();
    for (const auto& [table, line] : unfinished_)
      tables_.all[table].cut_off(line, "IMB's output ends without its last line, so it may be cut off");
    unfinished_.clear();
    run_ = {};
    origin_ = origin_named("IMB");
  }

 private:
  void read_comment(const Line& line, std::string_view comment) {
    if (comment.starts_with("---")) return;
    if (is_imb_banner(comment)) {
      end_run();
      run_ = {};
      if (std::string tool = run_.read_banner(comment); tool != origin_->tool)
        origin_ = origin_named(std::move(tool));
      running_ = true;
    } else if (comment.starts_with("Benchmarking ")) {
      close_table();
      take_word(comment);
      section_ = {.name = std::string(take_word(comment).substr(0, 60))};
      running_ = true;
    } else if (comment.starts_with("#processes")) {
      section_.ranks = count_after(comment, "=");
      section_.threads = count_after(comment, "threads:");
    } else if (comment.starts_with('(') && comment.contains(" groups of ")) {
      section_.groups = count_after(comment, "(").value_or(1);
      section_.ranks = count_after(comment, "groups of");
    } else if (const auto mode = after(comment, "MODE:")) {
      section_.aggregate = mode->starts_with("AGGREGATE");
    } else if (comment.starts_with("!! Benchmark")) {
      close_table();
      tables_.add_note(origin_, line.number, fmt::format("IMB says: {}", split(comment, '!')[2]));
    } else if (comment.starts_with("All processes entering MPI_Finalize")) {
      close_table();
      // Launches that write to one file can end in any order.
      if (!std::exchange(running_, false) && !unfinished_.empty()) unfinished_.pop_back();
    } else if (!table_) {
      run_.read_comment(comment);
    }
  }

  void end_run() {
    close_table();
    if (std::exchange(running_, false) && !section_.threads) {  // IMB-MT prints no last line
      if (!has_table_) tables_.add({.origin = origin_}, last_line_);
      unfinished_.emplace_back(tables_.all.size() - 1, last_line_);
    }
    has_table_ = false;
    section_ = {};
  }

  void start_table(const Line& line, ImbColumns columns) {
    if (table_) section_ = {};  // so the heading above is not this table's
    close_table();
    const PeerNames* const hinted = find_peer(&PeerNames::benchmark, tables_.hints.benchmark);
    if (section_.name.empty() && hinted != nullptr) section_.name = hinted->imb;
    if (section_.name.empty())
      refuse(line.number, "the table has no '# Benchmarking' line of its own; name it with --benchmark");
    if (!section_.ranks && !lower_case(section_.name).starts_with("ping"))
      section_.ranks = tables_.hints.ranks;
    if (!columns.time && !columns.bandwidth) refuse(line.number, "the header has no time and no bandwidth");
    section_.is_p2p = columns.has_lone_time && columns.rate;
    if (section_.is_p2p) columns.mean = std::exchange(columns.time, std::nullopt);
    // IMB-MT's rate comes from the mean over threads and its bandwidth from the slowest.
    if (section_.threads && columns.rate) columns.rate = columns.mean = std::nullopt;

    table_ = imb_table(run_, section_);
    table_->origin = origin_;
    table_->rows.reserve(24);
    size_factor_ = imb_size_factor(run_, table_->series);
    if (section_.ranks == 1)
      table_->notes.emplace_back("IMB ran on one rank; a launcher from another MPI starts each rank alone");
    if (columns.defects) table_->notes.emplace_back("this IMB checks its data, which distorts its times");
    columns_ = columns;
    header_line_ = line.number;
    cells_.expect(columns.count, line);
    sizes_.clear();
    groups_read_ = 0;
  }

  bool read_row(const Line& line) {
    if (!cells_.resume(line, line.text)) {
      const std::string_view rest = cells_.scan(line.text);
      const std::vector<Cell>& cells = cells_.scanned();
      if (cells.empty() || !cells.front().is_integer()) return false;
      if (const auto failure = imb_failure(rest)) {
        add_row(line, {.bytes = cells.back().whole(), .status = *failure});
        return true;
      }
      if (cells.size() == 1 && line.ended && (rest.empty() || !is_digit(rest.front()))) return false;
      cells_.begin(line, rest);
    }
    if (!cells_.is_whole()) return true;
    if (columns_.size && !cells_[*columns_.size].is_integer())
      refuse(line.number, "the size is not a whole number");
    add_row(line, {.bytes = columns_.size ? cells_[*columns_.size].whole() : 0,
                   .status = cells_.figure(columns_.defects) ? kWrongData : kOk,
                   .time = cells_.figure(columns_.time),
                   .mean = cells_.figure(columns_.mean),
                   .bandwidth = cells_.figure(columns_.bandwidth),
                   .rate = cells_.figure(columns_.rate)});
    return true;
  }

  void add_row(const Line& line, Row row) {
    if (row.bytes > kLargestSize)
      refuse(line.number, fmt::format("the size is above {}", format_size(kLargestSize)));
    row.bytes = row.bytes / section_.threads.value_or(1) * size_factor_.value_or(1);
    if (!size_factor_)
      row = {row.bytes, "not read: without IMB's banner and number of ranks, the size is ambiguous"};
    if (groups_read_ > 0) {
      add_group(line, row);
    } else {
      check_size_is_new(line, row.bytes);
      tables_.count(1, line.number);
      table_->rows.push_back(row);
    }
    if (columns_.group) groups_read_ = (groups_read_ + 1) % section_.groups;
  }

  void check_size_is_new(const Line& line, std::uint64_t bytes) {
    const std::vector<Row>& rows = table_->rows;
    if (run_.has_own_sizes || section_.threads ||
        (sizes_.empty() && (rows.empty() || bytes > rows.back().bytes)))
      return;
    // Out of order, as -msglen allows in an excerpt that has no preamble.
    if (sizes_.empty()) {
      for (const Row& row : rows) sizes_.insert(row.bytes);
    }
    if (!sizes_.insert(bytes).second)
      refuse(line.number, "the size comes twice, so the output of several runs seems to be mixed");
  }

  // -multi 1 prints each group's row. They are joined as -multi 0 joins them.
  void add_group(const Line& line, const Row& row) {
    Row& all = table_->rows.back();
    if (row.bytes != all.bytes) refuse(line.number, "the size before this one lacks a group's row");
    const Printed mean{significant((all.mean.value * groups_read_ + row.mean.value) / (groups_read_ + 1)),
                       std::max(all.mean.rounding, row.mean.rounding)};
    const bool is_slower = columns_.time ? row.time.value > all.time.value : row.rate.value < all.rate.value;
    if (all.status == kOk && (is_slower || row.status != kOk)) all = row;
    all.mean = mean;
  }

  void close_table() {
    if (!table_) return;
    if (groups_read_ > 0) {
      table_->rows.pop_back();
      table_->cut_off(last_line_, "the last size lacks a group's row, and is left out");
    }
    table_->check_rows(cells_, header_line_);
    convert_imb_megabytes(run_, *table_);
    tables_.add(std::move(*table_), header_line_);
    table_.reset();
    has_table_ = true;
  }

  Tables& tables_;
  std::shared_ptr<const Circumstances> origin_ = origin_named("IMB");
  ImbRun run_;
  bool running_ = false;
  bool has_table_ = false;
  std::size_t last_line_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> unfinished_;  // a run's last table and line

  ImbSection section_;
  std::optional<Table> table_;
  ImbColumns columns_;
  std::size_t header_line_ = 0;
  std::optional<int> size_factor_;
  RowCells cells_;
  std::set<std::uint64_t> sizes_;
  int groups_read_ = 0;
};

}  // namespace

std::unique_ptr<Reader> imb_reader(Tables& tables) { return std::make_unique<ImbReader>(tables); }

}  // namespace fabmark::logs

#include <algorithm>
#include <array>

#include "formats/logs/omb_heading.hpp"
#include "formats/logs/table.hpp"
#include "model/units.hpp"

namespace fabmark::logs {
namespace {

constexpr int kOmbWindow = 64;

// OMB prints nothing at its end, so only the launcher can say that it died.
bool reports_a_death(std::string_view text) {
  static constexpr std::array<std::string_view, 11> kSigns{
      "BAD TERMINATION", "Sending Ctrl-C",     "exited on signal", "Process received signal",
      "MPI_ABORT was",   "non-zero exit code", "srun: error:",     "CANCELLED AT",
      "Fatal error in",  "Segmentation fault", "Caught signal"};
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return text.contains(sign); });
}

bool counts_workers(std::string_view comment) {
  return comment.starts_with("Number of ") && (comment.contains(" threads:") || comment.contains(" forked "));
}

// "MPI_Win_lock_all/unlock_all" as "lock-all"
std::string window_call_name(std::string_view call) {
  std::string name(after(call.substr(0, call.find('/')), "MPI_Win_").value_or(call).substr(0, 20));
  std::ranges::replace(name, '_', '-');
  return name == "post" ? "pscw" : name == "create-dynamic" ? "dynamic" : name;
}

class OmbReader final : public Reader {
 public:
  explicit OmbReader(Tables& tables) : tables_(tables) {}

  bool recognises(std::string_view text) const override {
    const std::string_view comment = comment_of(text);
    return !comment.empty() &&
           (counts_workers(comment) || parse_omb_title(comment) || parse_omb_columns(comment));
  }

  void read(const Line& line) override {
    if (open_.empty() || !read_row(line)) read_words(line);
  }

  void close() override {
    close_table();
    if (title_ && title_->names() != nullptr && stated_.awaits_table)
      tables_.add_cut_off(origin_, title_line_, "OMB's title lacks a table");
    title_.reset();
    stated_ = {};
  }

 private:
  // What the lines between the title and the header say.
  struct Stated {
    std::map<std::string, std::string> variant;
    std::string datatype;
    std::string memory;
    std::optional<int> pairs;
    std::optional<int> window;
    bool varies_window = false;
    bool awaits_table = true;
  };

  void read_words(const Line& line) {
    const std::string_view comment = comment_of(line.text);
    if (!line.ended && line.text.starts_with('#')) {
      close_table();
      return tables_.add_cut_off(origin_, line.number, "the file ends in a heading");
    }
    if (auto title = parse_omb_title(comment)) return start_run(line, std::move(*title));
    if (const auto columns = parse_omb_columns(line.text)) return start_table(line, *columns);
    if (!comment.empty()) return read_comment(line, comment);
    if (title_ && title_->subject == "init" && line.text.starts_with("nprocs:")) return read_init(line);
    if (!open_.empty() && !death_line_ && reports_a_death(line.text)) death_line_ = line.number;
    interrupted_ = true;
  }

  void start_run(const Line& line, OmbTitle title) {
    close();
    if (origin_->tool != title.tool) origin_ = origin_named(title.tool);
    if (title.names() == nullptr && title.subject != "init")
      tables_.add_note(origin_, line.number,
                       fmt::format("'{}' has no figures that fabmark reads", line.text));
    title_ = std::move(title);
    title_line_ = line.number;
  }

  void read_comment(const Line& line, std::string_view comment) {
    if (const auto datatype = after(comment, "Datatype:")) {
      close_table();
      stated_.datatype = datatype_name(datatype->substr(0, datatype->find('.')));
      stated_.awaits_table = true;
    } else if (const auto call = after(comment, "Window creation:")) {
      stated_.variant["creation"] = window_call_name(*call);
    } else if (const auto sync = after(comment, "Synchronization:")) {
      stated_.variant["sync"] = window_call_name(*sync);
    } else if (const auto buffers = after(comment, "Send Buffer on")) {
      stated_.memory = name_sides(side(*buffers), side(after(*buffers, "Buffer on").value_or(*buffers)));
    } else if (comment.starts_with("[ pairs:")) {
      stated_.pairs = count_after(comment, "pairs:");
      stated_.window = count_after(comment, "window size:");
      stated_.varies_window = comment.contains("varied");
    } else if (counts_workers(comment)) {
      // Before the title or after it, by version.
      if (comment.starts_with("Number of Sender") || comment.contains("in sender")) workers_.clear();
      if (workers_.size() < 20)
        workers_ += fmt::format("{}{}", workers_.empty() ? "" : ":", count_after(comment, ":").value_or(0));
    } else if (stated_.varies_window && comment == "Message Rate Profile") {
      rate_row_ = 0;
      last_size_.reset();
    } else if (stated_.varies_window && is_digit(comment.front()) && !rate_row_) {
      start_window_grid(line, comment);
    }
  }

  std::string side(std::string_view place) const {
    if (place.starts_with("HOST")) return "host";
    if (place.starts_with("MANAGED")) return "managed";
    if (!title_ || title_->device.empty()) return "device";
    return title_->device == "managed" ? "cuda" : title_->device;
  }

  void read_init(const Line& line) {
    const auto microseconds = [&](std::string_view label) {
      std::string_view rest = after(line.text, label).value_or("");
      const auto cell = to_cell(take_word(rest));
      return cell && take_word(rest).starts_with("ms") ? cell->printed().times(1000) : Printed{};
    };
    tables_.add({.series = {.benchmark = "init", .ranks = count_after(line.text, "nprocs:")},
                 .origin = origin_,
                 .rows = {{.time = microseconds("max:"), .mean = microseconds("avg:")}}},
                line.number);
  }

  Table new_table(const OmbTitle& title) const {
    Table table{.series = {.layer = title.layer, .mode = title.mode, .variant = stated_.variant},
                .origin = origin_};
    Series& series = table.series;
    series.ranks = stated_.pairs ? std::optional(2 * *stated_.pairs) : tables_.hints.ranks;
    series.memory = !stated_.memory.empty() ? stated_.memory : title.device.empty() ? "host" : title.device;
    // OMB accumulates characters unless it says otherwise, and their speed is not that of other types.
    const bool accumulates = names_ != nullptr && names_->benchmark.ends_with("accumulate-latency");
    if (accumulates) series.variant["datatype"] = "int8";
    if (!stated_.datatype.empty() && (stated_.datatype != "int8" || (names_ != nullptr && names_->reduces())))
      series.variant["datatype"] = stated_.datatype;
    if (columns_.transmitted) series.variant["datatype"] = "derived";
    if (columns_.is_overlap && (names_ == nullptr || names_->is_collective())) series.mode = "nonblocking";
    if (names_ == nullptr) {
      table.notes.emplace_back("the table has no title; --benchmark names it");
      return table;
    }
    series.benchmark = names_->benchmark;
    if (names_->family == PeerFamily::pair || names_->family == PeerFamily::one_sided) series.ranks = 2;
    if (!series.ranks) table.notes.emplace_back("OMB does not print the number of ranks; --ranks gives it");
    if (names_->reduces()) series.variant["op"] = "sum";
    if (names_->omb == "latency_mt" && !workers_.empty()) series.variant["threads"] = workers_;
    if (names_->omb == "latency_mp" && !workers_.empty()) series.variant["processes"] = workers_;
    if (stated_.window && stated_.window != kOmbWindow)
      series.variant["window"] = fmt::to_string(*stated_.window);
    if (stated_.memory.empty() && !title.device.empty() && !names_->is_collective())
      table.notes.emplace_back("only the title says that buffers are on the GPU; both sides are taken to be");
    table.window = stated_.window;
    table.rates_are_of_mean = columns_.bandwidth && names_->family == PeerFamily::pairs && series.ranks != 2;
    return table;
  }

  void start_table(const Line& line, const OmbColumns& columns) {
    close_table();
    if (!stated_.awaits_table) {  // so the title above is not this table's
      title_.reset();
      stated_ = {};
    }
    stated_.awaits_table = false;
    header_line_ = line.number;
    names_ = title_ ? title_->names() : find_peer(&PeerNames::benchmark, tables_.hints.benchmark);
    if (title_ && names_ == nullptr) return;
    const bool is_stream = names_ != nullptr && names_->benchmark.ends_with("bandwidth");
    if (columns.bandwidth && names_ == nullptr)
      refuse(line.number, "the table has no title, so its bandwidth is ambiguous; name it with --benchmark");
    if (is_stream != columns.bandwidth.has_value())
      refuse(line.number, fmt::format("these are not the columns of {}", names_->benchmark));
    columns_ = columns;
    cells_.expect(columns.count, line);
    open_.push_back(new_table(title_.value_or(OmbTitle{})));
    open_.back().rows.reserve(24);
    interrupted_ = false;
  }

  // osu_mbw_mr -V has a column for each window, and then the same grid again with message rates.
  void start_window_grid(const Line& line, std::string_view windows) {
    stated_.awaits_table = true;
    start_table(line, {.size = 0, .bandwidth = 1});
    if (open_.empty()) return;
    const Table pattern = std::move(open_.back());
    open_.clear();
    while (!windows.empty()) {
      const auto window = count_after(take_word(windows), "");
      if (!window) refuse(line.number, "expected a list of window sizes");
      Table& table = open_.emplace_back(pattern);
      table.window = window;
      table.series.variant["window"] = fmt::to_string(*window);
    }
    cells_.expect(open_.size() + 1, line);
  }

  // Whether the scanned cells are this table's, and not numbers that something else printed.
  bool is_own_row(const Line& line, std::string_view rest) const {
    const std::vector<Cell>& cells = cells_.scanned();
    if (cells.empty() || (columns_.size && !cells.front().is_integer())) return false;
    const bool has_figure = std::ranges::any_of(cells, &Cell::has_two_decimals);
    if (!columns_.size) return !last_size_ && (has_figure || !line.ended);
    if (cells_.fills_row() && (has_figure || (!interrupted_ && rest.empty()))) return true;
    const bool is_next = last_size_ > 0 ? cells.front().whole() == 2 * *last_size_ : !interrupted_;
    const bool is_sentence =
        cells.size() == 1 && !rest.empty() && !line.text.contains("   ") && is_letter(rest.front());
    return (is_next && !is_sentence) || (!line.ended && !interrupted_ && rest.empty());
  }

  bool read_row(const Line& line) {
    if (!cells_.resume(line, line.text)) {
      const std::string_view rest = cells_.scan(line.text);
      if (!is_own_row(line, rest)) return false;
      cells_.begin(line, rest);
    }
    if (!cells_.is_whole()) return true;
    const std::uint64_t size = columns_.size ? cells_[*columns_.size].whole() : 0;
    if (size <= last_size_)
      refuse(line.number, "the size does not grow, so the output of several runs seems to be mixed");
    last_size_ = size;
    interrupted_ = false;
    death_line_.reset();
    tables_.count(open_.size(), line.number);
    if (stated_.varies_window) {
      add_grid_row(size);
    } else {
      add_row(size);
    }
    return true;
  }

  void add_grid_row(std::uint64_t size) {
    for (std::size_t i = 0; i < open_.size(); ++i) {
      std::vector<Row>& rows = open_[i].rows;
      if (!rate_row_) {
        rows.push_back({.bytes = size, .bandwidth = cells_[i + 1].printed()});
      } else if (*rate_row_ < rows.size() && rows[*rate_row_].bytes == size) {
        rows[*rate_row_].rate = cells_[i + 1].printed();
      }
    }
    if (rate_row_) ++*rate_row_;
  }

  void add_row(std::uint64_t size) {
    Row row{.bytes = columns_.transmitted ? cells_[*columns_.transmitted].whole() : size,
            .time = cells_.figure(columns_.slowest),
            .mean = cells_.figure(columns_.mean),
            .bandwidth = cells_.figure(columns_.bandwidth),
            .rate = cells_.figure(columns_.rate)};
    // One pair has one clock. With more ranks, even the percentiles are of the mean over them.
    if (names_ != nullptr &&
        (names_->family == PeerFamily::pair || names_->family == PeerFamily::one_sided)) {
      row.time = std::exchange(row.mean, {});
      row.p99_us = cells_.figure(columns_.p99).value;
    }
    if (columns_.validation && cells_[*columns_.validation].kind == Cell::Kind::failed)
      row.status = kWrongData;
    open_.front().rows.push_back(row);
  }

  bool ends_early() const {
    if (!last_size_ || names_ == nullptr || names_->omb == "barrier") return false;
    if (names_->omb == "fop_latency" || names_->omb == "cas_latency") return false;
    return last_size_ < (names_->is_collective() ? kMiB : 4 * kMiB);
  }

  void close_table() {
    if (open_.empty()) return;
    Table& first = open_.front();
    first.check_rows(cells_, header_line_);
    if (ends_early() && death_line_) {
      first.cut_off(*death_line_, fmt::format("{} died after {}", describe(first.series),
                                              format_size(last_size_.value_or(0))));
    } else if (ends_early() && first.complete) {
      first.notes.emplace_back("a table ends before OMB's usual last size: limited with -m, or cut off");
    }
    for (Table& table : open_) tables_.add(std::move(table), header_line_);
    open_.clear();
    last_size_ = death_line_ = rate_row_ = std::nullopt;
  }

  Tables& tables_;
  std::shared_ptr<const Circumstances> origin_ = origin_named("OMB");
  std::optional<OmbTitle> title_;
  std::size_t title_line_ = 0;
  Stated stated_;
  std::string workers_;

  const PeerNames* names_ = nullptr;
  OmbColumns columns_;
  std::size_t header_line_ = 0;
  RowCells cells_;
  std::vector<Table> open_;  // one, or one for each window
  std::optional<std::uint64_t> last_size_;
  bool interrupted_ = false;  // by someone else's line, since the last row
  std::optional<std::size_t> death_line_;
  std::optional<std::size_t> rate_row_;
};

}  // namespace

std::unique_ptr<Reader> omb_reader(Tables& tables) { return std::make_unique<OmbReader>(tables); }

}  // namespace fabmark::logs

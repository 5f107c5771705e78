#include <algorithm>
#include <set>

#include "formats/logs/nccl_series.hpp"

namespace fabmark::logs {
namespace {

// The cells after the datatype and operator, in which each row holds two results.
struct NcclColumns {
  struct Half {
    std::optional<std::size_t> time, algorithm, bus, check;
  };

  std::size_t count = 0;
  bool has_op = false;
  bool has_root = false;
  bool counts_wrong = false;  // older logs print the largest deviation, which need not be zero
  std::vector<Half> halves;
};

std::optional<NcclColumns> parse_nccl_columns(std::string_view comment) {
  if (take_word(comment) != "size" || take_word(comment) != "count" || take_word(comment) != "type")
    return std::nullopt;
  NcclColumns columns;
  while (!comment.empty()) {
    const std::string_view name = take_word(comment);
    if (name == "redop" || name == "op") columns.has_op = true;
    if (name == "redop" || name == "op" || name == "timestamp") continue;
    const std::size_t column = columns.count++;
    if (name == "root") columns.has_root = true;
    if (name == "time" || name == "cputime") columns.halves.emplace_back();
    if (columns.halves.empty()) continue;
    // cputime is only that of the launch, but the bandwidths are still of the operation.
    if (name == "time") columns.halves.back().time = column;
    if (name == "algbw") columns.halves.back().algorithm = column;
    if (name == "busbw") columns.halves.back().bus = column;
    if (name == "error" || name == "#wrong") columns.halves.back().check = column;
    if (name == "#wrong") columns.counts_wrong = true;
  }
  return columns.halves.empty() ? std::nullopt : std::optional(columns);
}

bool is_nccl_banner(std::string_view comment) { return comment.starts_with("nccl-tests version"); }

class NcclReader final : public Reader {
 public:
  explicit NcclReader(Tables& tables) : tables_(tables) {}

  bool recognises(std::string_view text) const override {
    const std::string_view comment = comment_of(text);
    return is_nccl_banner(comment) || comment.starts_with("Collective test starting") ||
           comment.starts_with("nThread ") || comment.starts_with("Using devices") ||
           (comment.starts_with("Rank ") && comment.contains(" Pid ")) || parse_nccl_columns(comment);
  }

  void read(const Line& line) override {
    last_line_ = line.number;
    if (columns_ && read_row(line)) return;
    const std::string_view comment = comment_of(line.text);
    if (!comment.empty()) return read_comment(line, comment);
    if (line.text.starts_with("rccl-tests: Version")) {
      name_tool(line.text, "Version");
      run_.is_rccl = true;
    } else if (auto version = after(line.text, "CCL version")) {
      if (version->starts_with(':')) version->remove_prefix(1);
      const std::string_view number = take_word(*version);
      origin_.versions["nccl"] = number.substr(0, std::min<std::size_t>(number.find('+'), 20));
      if (line.text.contains("RCCL")) run_.is_rccl = true;
    }
  }

  void close() override {
    if (columns_ || started_) finish(false);
  }

 private:
  void name_tool(std::string_view banner, std::string_view label) {
    std::string_view version = after(banner, label).value_or("");
    origin_.tool = fmt::format("{:.10} {:.30}", banner, take_word(version));
  }

  void read_comment(const Line& line, std::string_view comment) {
    const auto columns = parse_nccl_columns(comment);
    const auto program = after(comment, "Collective test starting:");
    const bool is_settings = comment.starts_with("nThread ");
    const bool is_rank = comment.starts_with("Rank ");
    const bool is_banner = is_nccl_banner(comment);
    if ((columns_ && (columns || is_rank)) ||
        ((columns_ || started_) && (is_banner || program || is_settings)))
      finish(false);
    if (is_banner) {
      name_tool(comment, "version");
      if (const auto code = count_after(comment, "nccl-library="))
        origin_.versions["nccl"] = fmt::format("{}.{}.{}", *code / 10000, *code / 100 % 100, *code % 100);
    } else if (program) {
      run_.program = program->substr(0, std::min<std::size_t>(program->find("_perf"), 40));
    } else if (is_settings) {
      started_ = true;
    } else if (is_rank) {
      read_rank(line, comment);
    } else if (columns) {
      columns_ = columns;
      header_line_ = line.number;
      cells_.expect(columns->count, line);
    } else if (comment.starts_with("Out of bounds values") && columns_) {
      finish(true);
      if (comment.contains("FAILED"))
        tables_.all.back().errors.push_back(fmt::format("line {}: nccl-tests found wrong data", line.number));
    } else if (comment.starts_with("Avg bus bandwidth") && columns_) {
      finish(true);
    }
  }

  // "Rank  1 Group  0 Pid  21 on node2 device  0 [0xf5] Tesla T4"
  void read_rank(const Line& line, std::string_view comment) {
    auto host = after(comment, " on ");
    if (!host) return;
    tables_.count(1, line.number);
    if (count_after(comment, "Rank").value_or(0) != std::ssize(origin_.ranks)) ranks_are_listed_ = false;
    groups_.insert(count_after(comment, "Group").value_or(0));
    const std::string_view model = after(comment, "]").value_or("");
    const std::string_view address = after(comment, "[").value_or("");
    if (model.starts_with("AMD")) run_.is_rccl = true;
    origin_.ranks.push_back({.host = std::string(take_word(*host).substr(0, 100)),
                             .gpu = GpuPlace{.name = std::string(model.substr(0, 100)),
                                             .pci_address = std::string(address.substr(
                                                 0, std::min<std::size_t>(address.find(']'), 20)))}});
  }

  bool read_row(const Line& line) {
    std::string_view text = line.text;
    const auto size = to_cell(take_word(text));
    const auto count = to_cell(take_word(text));
    const std::string_view type = take_word(text);
    const auto type_size = nccl_type_size(type);
    if (size && size->is_integer() && count && count->is_integer() && type_size) {
      start_row(line, size->whole(), count->whole() * *type_size, type, text);
    } else if (!cells_.resume(line, line.text)) {
      std::size_t words = 0;
      while (size && count && !take_word(text).empty()) ++words;
      if (columns_ && words >= columns_->count)
        refuse(line.number,
               fmt::format("expected a size, a count and a known datatype, not '{:.40}'", line.text));
      return false;
    }
    if (cells_.is_whole()) add_row(line);
    return true;
  }

  void start_row(const Line& line, std::uint64_t size, std::uint64_t block, std::string_view type,
                 std::string_view text) {
    size_ = size;
    block_ = block;
    type_ = type;
    op_.clear();
    if (std::string_view rest = text; columns_ && columns_->has_op) {
      const std::string_view word = take_word(rest);
      if (!word.empty() && is_letter(word.front())) {
        // A message may be stuck to it.
        op_ = word.contains(":") ? word.substr(0, word.starts_with("prod") ? 4 : 3) : word.substr(0, 10);
        text = word.contains(":") ? "" : rest;
      }
    }
    cells_.begin(line, cells_.scan(text));
  }

  void add_row(const Line& line) {
    if (!columns_) return;
    const NcclColumns& columns = *columns_;
    const auto root =
        columns.has_root ? std::optional(static_cast<int>(std::min(cells_[0].value, 1e9))) : std::nullopt;
    const auto op = columns.has_op ? std::optional(op_) : std::nullopt;
    if (sweeps_.empty() || sweeps_.back().datatype != type_ || sweeps_.back().op != op ||
        sweeps_.back().root != root)
      sweeps_.push_back({.datatype = type_, .op = op, .root = root, .line = line.number});
    NcclSweep& sweep = sweeps_.back();
    if (block_ > 0 && size_ % block_ == 0 && size_ / block_ <= 1 << 24 && size_ > 0)
      sweep.blocks = static_cast<int>(size_ / block_);

    tables_.count(2, line.number);
    for (std::size_t i = 0; i < std::min<std::size_t>(columns.halves.size(), 2); ++i) {
      const NcclColumns::Half& half = columns.halves[i];
      const bool checked = half.check && cells_[*half.check].kind != Cell::Kind::unchecked;
      (i == 0 ? sweep.checked_out_of_place : sweep.checked_in_place) = checked;
      (i == 0 ? sweep.out_of_place : sweep.in_place)
          .push_back({.bytes = size_,
                      .status = columns.counts_wrong && cells_.figure(half.check) ? kWrongData : kOk,
                      .mean = cells_.figure(half.time),
                      .bandwidth = cells_.figure(half.algorithm).converted(1000),
                      .bus_bandwidth = cells_.figure(half.bus).converted(1000)});
    }
  }

  void finish(bool saw_footer) {
    if (!ranks_are_listed_) origin_.ranks.clear();
    if (!origin_.ranks.empty()) {
      run_.groups = static_cast<int>(groups_.size());
      run_.ranks = static_cast<int>(origin_.ranks.size()) / run_.groups;
    }
    const auto origin = std::make_shared<const Circumstances>(std::exchange(origin_, {.tool = "nccl-tests"}));
    for (NcclSweep& sweep : sweeps_) {
      Table table = nccl_table(run_, sweep, tables_.hints);
      table.origin = origin;
      Table in_place = table;
      table.rows = std::move(sweep.out_of_place);
      tables_.add(std::move(table), sweep.line);
      if (sweep.in_place.empty()) continue;
      in_place.series.variant["in-place"] = "yes";
      in_place.rows = std::move(sweep.in_place);
      tables_.add(std::move(in_place), sweep.line);
    }
    if (sweeps_.empty()) {
      tables_.add_cut_off(origin, columns_ ? header_line_ : last_line_, "nccl-tests printed no rows");
    } else {
      tables_.all.back().check_rows(cells_, header_line_);
      if (!saw_footer)
        tables_.all.back().cut_off(last_line_,
                                   "nccl-tests' output ends without its summary, so it may be cut off");
    }
    sweeps_.clear();
    columns_.reset();
    groups_.clear();
    run_ = {};
    started_ = false;
    ranks_are_listed_ = true;
  }

  Tables& tables_;
  Circumstances origin_{.tool = "nccl-tests"};
  NcclRun run_;
  bool started_ = false;
  bool ranks_are_listed_ = true;  // all of them, in order
  std::set<int> groups_;
  std::size_t last_line_ = 0;

  std::optional<NcclColumns> columns_;
  std::size_t header_line_ = 0;
  std::vector<NcclSweep> sweeps_;
  RowCells cells_;
  // The start of the row in `cells_`.
  std::uint64_t size_ = 0;
  std::uint64_t block_ = 0;
  std::string type_;
  std::string op_;
};

}  // namespace

std::unique_ptr<Reader> nccl_reader(Tables& tables) { return std::make_unique<NcclReader>(tables); }

}  // namespace fabmark::logs

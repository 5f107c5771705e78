#include <algorithm>
#include <array>
#include <cmath>

#include "formats/logs/table.hpp"
#include "model/text.hpp"

namespace fabmark::logs {
namespace {

// What the command line or the box above the table says.
struct UcxTest {
  std::string name;  // "tag_bw", or its description
  bool is_transport_layer = false;
  std::string send_memory;
  std::string receive_memory;
  std::optional<std::uint64_t> bytes;
};

std::string ucx_memory_name(std::string_view name) {
  return std::string(name == "cuda-managed" ? "managed" : name);
}

UcxTest parse_ucx_command(std::string_view arguments) {
  UcxTest test{.send_memory = "host", .receive_memory = "host"};
  while (!arguments.empty()) {
    const std::string_view option = take_word(arguments);
    if (!option.starts_with("-t") && !option.starts_with("-s") && !option.starts_with("-m")) continue;
    const std::string_view value = option.size() > 2 ? option.substr(2) : take_word(arguments);
    if (option[1] == 't') test.name = value;
    if (option[1] == 's') test.bytes = to_number<std::uint64_t>(value);
    if (option[1] == 'm') {
      test.send_memory = ucx_memory_name(split(value, ',').front());
      test.receive_memory = ucx_memory_name(split(value, ',').back());
    }
  }
  test.is_transport_layer = !test.name.empty() && !test.name.starts_with("ucp_") &&
                            !test.name.starts_with("tag_") && !test.name.starts_with("stream_");
  return test;
}

// From the words of a test's name or description, which have changed between releases.
void name_ucx_test(std::string_view name, Series& series) {
  const auto has = [&](std::string_view word) { return name.contains(word); };
  const bool is_stream = !has("lat") && (has("bw") || has("bandwidth") || has("_mr") || has("message rate") ||
                                         name == "ucp_add");
  const std::string_view operation = has("cswap") || has("compare") ? "compare-and-swap-"
                                     : has("swap")                  ? "swap-"
                                     : has("fadd") || has("fetch")  ? "fetch-and-op-"
                                     : has("add")                   ? "accumulate-"
                                     : has("put")                   ? "put-"
                                     : has("get")                   ? "get-"
                                                                    : "";
  series.benchmark = fmt::format("{}{}", operation, is_stream ? "bandwidth" : "latency");
  if (has("sync")) {
    series.variant["api"] = "tag-sync";
  } else if (operation.empty() && !has("tag")) {
    series.variant["api"] = has("stream") ? "stream" : "am";
  }
}

// The size is in no row, but the bandwidth over the rate gives a range. The roundest number in it is taken.
std::optional<std::uint64_t> recover_size(const Row& row, Printed rate, std::optional<std::uint64_t> stated) {
  if (!row.bandwidth || !rate) return stated;
  const double estimate = row.bandwidth.value * 1e6 / rate.value;
  const double doubt = 1.1 * (row.bandwidth.rounding + rate.rounding) + 1e-5;
  const auto fits = [&](double size) { return size > 0 && std::abs(size - estimate) <= doubt * estimate; };
  if (stated && fits(static_cast<double>(*stated))) return stated;
  if (doubt > 0.25 || estimate > 1e15) return std::nullopt;
  double best = 0;
  double best_step = 0;
  for (const double base : {2.0, 10.0}) {
    for (int power = 0; std::pow(base, power) <= 2 * estimate; ++power) {
      const double step = std::pow(base, power);
      const double size = std::round(estimate / step) * step;
      if (fits(size) && step > best_step) std::tie(best, best_step) = std::pair(size, step);
    }
  }
  return best > 0 ? std::optional(static_cast<std::uint64_t>(best)) : std::nullopt;
}

class UcxReader final : public Reader {
 public:
  explicit UcxReader(Tables& tables) : tables_(tables) {}

  bool recognises(std::string_view text) const override {
    if (text.starts_with('|'))
      return text.starts_with("| API:") || text.contains("(usec)") || names_columns(text);
    return text.ends_with(",overall_mr") || command_of(text);
  }

  void read(const Line& line) override {
    const std::string_view text = line.text;
    if (const auto arguments = command_of(text)) {
      close();
      test_ = parse_ucx_command(*arguments);
    } else if (text.starts_with('|')) {
      read_box(line, trim(text.substr(1, text.size() - 2)));
    } else if (text.ends_with(",overall_mr")) {
      start_table(line, Layout::csv);
    } else if (layout_ && text.starts_with('+') && text.size() > 1 && text[1] != '-') {
      end_test(false);
      label_ = text.substr(1, std::min(text.find("--"), text.find('+', 1)) - 1);
    } else if (layout_) {
      read_row(line);
    }
  }

  void close() override {
    close_table();
    test_ = {};
    kind_.clear();
  }

 private:
  // With stages, a test's last row says "Final:". With names, each row is a test's last.
  enum class Layout { oldest, stages, names, csv };

  static bool names_columns(std::string_view text) {
    return text.contains("# iterations") && text.contains("overall");
  }

  static std::optional<std::string_view> command_of(std::string_view text) {
    const auto arguments = after(text, "ucx_perftest ");
    return arguments && arguments->contains("-t") ? arguments : std::nullopt;
  }

  void read_box(const Line& line, std::string_view text) {
    // The oldest releases print the box between the header and the rows, and later ones before both.
    const bool is_heading = text.contains("(usec)");
    if (layout_ && (has_rows_ || is_heading) && (is_heading || text.starts_with("API:"))) close();
    if (is_heading) kind_ = text.contains("latency") ? "latency" : "bandwidth";
    if (names_columns(text)) {
      start_table(line, text.starts_with("Stage")  ? Layout::stages
                        : text.starts_with("Test") ? Layout::names
                                                   : Layout::oldest);
    }
    const std::string_view value = after(text, ":").value_or("");
    if (text.starts_with("API:")) test_.is_transport_layer = value.starts_with("transport");
    if (text.starts_with("Test:")) test_.name = value;
    if (text.starts_with("Send memory:")) test_.send_memory = ucx_memory_name(value);
    if (text.starts_with("Recv memory:")) test_.receive_memory = ucx_memory_name(value);
    if (text.starts_with("Message size:")) test_.bytes = to_number<std::uint64_t>(value);
  }

  void start_table(const Line& line, Layout layout) {
    if (layout_) close();
    layout_ = layout;
    header_line_ = line.number;
  }

  void read_row(const Line& line) {
    std::string plain(line.text);
    if (layout_ == Layout::csv) {
      std::ranges::replace(plain, ',', ' ');
    } else {
      std::erase(plain, ',');  // between thousands
    }
    const std::size_t thread = plain.find("[thread ");
    if (thread != std::string::npos) plain.erase(thread, plain.find(']', thread) - thread + 1);

    std::string label;
    std::vector<Cell> cells;
    for (std::string_view rest = plain; !rest.empty();) {
      const std::string_view word = take_word(rest);
      const auto cell = to_cell(word);
      if (!cell && cells.size() > 3) break;
      // The iterations are the last integer before the first time; a test's name may be a number too.
      if (cells.size() == 1 && (!cell || cell->kind == Cell::Kind::integer)) {
        label += fmt::format("{}{}", label.empty() ? "" : "/", cells.front().value);
        cells.clear();
      }
      if (cell) {
        cells.push_back(*cell);
      } else {
        label += fmt::format("{}{}", label.empty() ? "" : "/", word);
      }
    }
    const bool is_final = label == "Final:";
    const bool is_sum = cells.size() == 4 && cells[3].is_integer() && line.ended;  // of several threads
    const bool may_have_label = layout_ == Layout::names || layout_ == Layout::csv;
    if (!is_final && !label.empty() && !may_have_label) return;
    if (cells.size() != 8 && !is_sum) {
      if (line.ended && (is_final || (cells.size() > 3 && label.empty())))
        refuse(line.number, "the row does not have the columns of ucx_perftest");
      if (!line.ended && (is_final || is_digit(line.text.back()) || !cells.empty()))
        broken_line_ = line.number;
      return;
    }
    if (!is_final && may_have_label && label != label_) {
      end_test(true);
      label_ = label;
    }
    if (!keep_row(line, cells, is_sum)) return;
    if (is_final || layout_ == Layout::names) end_test(true);
  }

  // "Overall" covers the run so far, and "average" only the time since the row before.
  bool keep_row(const Line& line, const std::vector<Cell>& cells, bool is_sum) {
    const Printed bandwidth = cells[is_sum ? 2 : 5].printed().converted(kMebibytesToMb);
    const Row row{
        .time = cells[is_sum ? 1 : 3].printed(), .bandwidth = bandwidth, .rate = cells.back().printed()};
    const double in_flight = row.time.value * row.rate.value / 1e6;
    const double leeway = 0.01 + row.time.rounding + row.rate.rounding;
    if (!is_sum && row.time && row.rate && std::abs(in_flight - 1) > 2 * leeway) {
      if (line.ended) refuse(line.number, "the time and the message rate contradict each other");
      broken_line_ = line.number;
      return false;
    }
    threads_ = is_sum ? static_cast<int>(std::clamp(std::round(in_flight), 1.0, 1e6)) : 1;
    row_ = row;
    row_line_ = line.number;
    has_rows_ = true;
    return true;
  }

  void name_series(Table& table) const {
    Series& series = table.series;
    if (!test_.name.empty()) name_ucx_test(test_.name, series);
    // A batch's header says "overhead", and the oldest says "latency", whatever the test.
    if (series.benchmark.empty()) series.benchmark = tables_.hints.benchmark;
    if (test_.name.empty() && label_.empty() && layout_ != Layout::oldest && !kind_.empty() &&
        !series.benchmark.ends_with(kind_))
      series.benchmark = kind_;
    if (series.benchmark.empty())
      table.notes.emplace_back(
          "the log does not say whether it is of latency or bandwidth; --benchmark does");
    if (!label_.empty() && test_.name.empty()) series.variant["test"] = label_.substr(0, 60);
  }

  void end_test(bool is_finished) {
    if (!row_) return;
    Table table{.series = {.layer = test_.is_transport_layer ? "uct" : "ucx",
                           .memory = name_sides(test_.send_memory, test_.receive_memory),
                           .ranks = 2,
                           .streams = threads_},
                .origin = origin_,
                .printed_messages = threads_};
    name_series(table);
    Row row = *row_;
    row_.reset();
    const bool time_is_finer =
        threads_ == 1 && row.time && (!row.rate || row.time.rounding < row.rate.rounding);
    const Printed rate = time_is_finer ? Printed{1e6 / row.time.value, row.time.rounding} : row.rate;
    const auto bytes = recover_size(row, rate, test_.bytes);
    if (!bytes)
      refuse(row_line_,
             "the message size is not stated, and the figures are too coarse to give it; put the "
             "ucx_perftest command above the table");
    if (bytes != test_.bytes)
      table.notes.emplace_back("sizes are worked out from bandwidth and message rate");
    row.bytes = *bytes;
    table.rows.push_back(row);
    if (!is_finished && layout_ == Layout::stages)
      table.cut_off(row_line_, "ucx_perftest printed no 'Final:' row, so this is its last progress report");
    tables_.add(std::move(table), row_line_);
  }

  void close_table() {
    if (!layout_) return;
    end_test(false);
    if (broken_line_) {
      tables_.add_cut_off(origin_, *broken_line_, kBrokenRow);
    } else if (!has_rows_) {
      tables_.add_cut_off(origin_, header_line_, "ucx_perftest printed no rows");
    }
    layout_.reset();
    broken_line_.reset();
    has_rows_ = false;
    label_.clear();
  }

  Tables& tables_;
  std::shared_ptr<const Circumstances> origin_ = origin_named("ucx_perftest");
  UcxTest test_;
  std::string kind_;  // as the header has it

  std::optional<Layout> layout_;
  std::size_t header_line_ = 0;
  bool has_rows_ = false;
  std::optional<std::size_t> broken_line_;
  std::string label_;       // the test's name in a batch file
  std::optional<Row> row_;  // the test's latest
  std::size_t row_line_ = 0;
  int threads_ = 1;
};

}  // namespace

std::unique_ptr<Reader> ucx_reader(Tables& tables) { return std::make_unique<UcxReader>(tables); }

}  // namespace fabmark::logs

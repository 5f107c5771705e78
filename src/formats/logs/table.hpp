#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input.hpp"
#include "formats/logs/cells.hpp"
#include "model/result.hpp"

// What the four readers make of a log, before it becomes results.
namespace fabmark::logs {

inline constexpr std::string_view kBrokenRow = "the row breaks off, and is left out";
inline constexpr double kMebibytesToMb = 1.048576;

struct Row {
  std::uint64_t bytes = 0;  // in fabmark's meaning
  std::string_view status = kOk;
  Printed time;       // of the slowest rank
  Printed mean;       // over ranks
  Printed bandwidth;  // in MB of 10^6 bytes
  Printed rate;
  Printed bus_bandwidth;
  double p99_us = 0;
};

// One series of one launch. It may have no rows, and only something to say.
struct Table {
  Series series;
  std::shared_ptr<const Circumstances> origin;
  std::vector<Row> rows;
  // The printed bandwidth is this many messages over the time. Unless the reader says, it is as in fabmark.
  std::optional<double> printed_messages;
  bool rates_are_of_mean = false;
  std::optional<int> window;
  std::vector<std::string> notes;
  std::vector<std::string> errors;
  bool complete = true;

  void cut_off(std::size_t line, std::string_view cause) {
    complete = false;
    errors.push_back(fmt::format("line {}: {}", line, cause));
  }
  // Records a row that broke off, and a header without rows.
  void check_rows(const RowCells& cells, std::size_t header_line);
};

// The tables of one log, within the limits on its size.
class Tables {
 public:
  explicit Tables(LogHints user_hints) : hints(std::move(user_hints)) {}

  // Refuses a log with too many figures, before they fill the memory.
  void count(std::size_t points, std::size_t line);
  void add(Table table, std::size_t line);
  // For output that holds no figure.
  void add_note(const std::shared_ptr<const Circumstances>& origin, std::size_t line, std::string_view text);
  void add_cut_off(const std::shared_ptr<const Circumstances>& origin, std::size_t line,
                   std::string_view cause);

  const LogHints hints;
  std::vector<Table> all;

 private:
  std::size_t points_ = 0;
};

// One a peer. The latest to recognise a line gets every line until another does.
class Reader {
 public:
  virtual ~Reader() = default;

  virtual bool recognises(std::string_view text) const = 0;
  virtual void read(const Line& line) = 0;
  // Another peer's output starts, or the file ends.
  virtual void close() = 0;
};

std::unique_ptr<Reader> omb_reader(Tables& tables);
std::unique_ptr<Reader> imb_reader(Tables& tables);
std::unique_ptr<Reader> nccl_reader(Tables& tables);
std::unique_ptr<Reader> ucx_reader(Tables& tables);

std::shared_ptr<const Circumstances> origin_named(std::string tool);
// "cuda", or "cuda:host"
std::string name_sides(std::string_view first, std::string_view second);

}  // namespace fabmark::logs

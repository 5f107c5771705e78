#include "cli/stand_in/omb_options.hpp"

#include <getopt.h>

#include <algorithm>

#include "benchmarks/one_sided/window.hpp"
#include "formats/logs/names.hpp"
#include "model/quantities.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

struct OmbFlag {
  char letter;
  const char* name;
  int argument;
  std::string_view help;  // empty for one that is refused
};

constexpr auto kOmbFlags = std::to_array<OmbFlag>({
    {'m', "message-size", required_argument, "[MIN:]MAX bytes; K, M and G are powers of 1024"},
    {'i', "iterations", required_argument, "timed iterations (until the figure is sure)"},
    {'x', "warmup", required_argument, "warm-up iterations"},
    {'W', "window-size", required_argument, "messages in flight (64)"},
    {'V', "vary-window", no_argument, "windows from 1 to 128, in osu_mbw_mr"},
    {'p', "num-pairs", required_argument, "pairs at work (half the ranks)"},
    {'R', "print-rate", required_argument, "0 leaves out the message rate"},
    {'f', "full", no_argument, "the fastest and slowest rank, and the iterations"},
    {'z', "tail-lat", optional_argument, "percentiles, as -z or -z25,75,99"},
    {'c', "validation", optional_argument, "validate every message"},
    {'b', "buffer-num", required_argument, "single or multiple"},
    {'M', "mem-limit", required_argument, "leave out sizes whose buffer is larger than this"},
    {'T', "type", required_argument, "mpi_char, mpi_int, mpi_float or all"},
    {'D', "ddt", required_argument, "cont, vect:STRIDE:BLOCK or indx:FILE"},
    {'k', "root-rank", required_argument, "fixed:RANK or rotate"},
    {'l', "in-place", no_argument, "MPI_IN_PLACE"},
    {'t', "num_test_calls", required_argument, "MPI_Test calls, or [SENDER:]RECEIVER threads or processes"},
    {'t', "num_threads", required_argument, "the same"},
    {'t', "num_processes", required_argument, "the same"},
    {'w', "win-options", required_argument, "create, allocate or dynamic"},
    {'s', "sync-option", required_argument, "flush, flush_local, lock, lock_all, fence or pscw"},
    {'N', "nhbr", required_argument, "cart:DIMS:RADIUS or graph:FILE"},
    {'q', "partitions", required_argument, "parts of a partitioned message (8)"},
    {'d', "accelerator", required_argument,
     "cuda or managed; H, D, MH or MD twice at the end place each side"},
    {'h', "help", no_argument, "this text"},
    {'v', "version", no_argument, "the version"},
    {'u', "validation-warmup", required_argument, ""},
    {'I', "session", no_argument, ""},
    {'G', "graph", required_argument, ""},
    {'P', "papi", required_argument, ""},
    {'r', "cuda-target", required_argument, ""},
    {'a', "array-size", required_argument, ""},
});

std::string omb_help(std::string_view program) {
  std::string text =
      fmt::format("Usage: {} [options]\nfabmark, standing in for this program of OMB's.\n\n", program);
  for (const OmbFlag& flag : kOmbFlags) {
    if (!flag.help.empty()) text += fmt::format("  -{}, --{:<15} {}\n", flag.letter, flag.name, flag.help);
  }
  return text + "\nFABMARK_OUTPUT=FILE also saves a result file.\n";
}

// Calls `read(letter, value)` for each flag, and returns the other words.
std::vector<std::string> scan_omb_flags(std::vector<std::string> arguments, const auto& read) {
  std::string letters = ":";
  std::vector<option> names;
  for (const OmbFlag& flag : kOmbFlags) {
    letters += flag.letter + std::string(flag.argument, ':');
    names.push_back({flag.name, flag.argument, nullptr, flag.letter});
  }
  names.emplace_back();
  arguments.emplace(arguments.begin());
  std::vector<char*> words;
  words.reserve(arguments.size());
  for (std::string& argument : arguments) words.push_back(argument.data());
  const auto count = static_cast<int>(words.size());
  for (int letter = 0;
       (letter = getopt_long(count, words.data(), letters.c_str(), names.data(), nullptr)) != -1;) {
    if (letter == ':') throw UsageError("{} needs a value", words[optind - 1]);
    if (letter == '?')
      throw UsageError("there is no flag {}; see -h",
                       optopt != 0 ? fmt::format("-{:c}", optopt) : words[optind - 1]);
    read(static_cast<char>(letter), optarg != nullptr ? optarg : "");
  }
  return {words.begin() + optind, words.end()};
}

std::string_view one_of(std::string_view typed, const std::vector<std::string>& values) {
  if (!std::ranges::contains(values, typed)) reject_name("value", typed, values);
  return typed;
}

}  // namespace

OmbOptions::OmbOptions(std::string_view program, const std::vector<std::string>& arguments) {
  read_program(program);
  most_size = is_collective() ? kMiB : 4 * kMiB;
  places = scan_omb_flags(arguments, [&](char flag, const std::string& value) {
    if (flag == 'h') help = omb_help(program);
    if (flag == 'v') help = fmt::format("{}\n", kProducedBy);
    if (help.empty()) reading(fmt::format("-{}", flag), [&] { read_flag(flag, value); });
  });
  if (!help.empty()) return;
  if (least_size > most_size)
    throw UsageError("-m: the smallest size, {} B, is above the largest, {} B", least_size, most_size);
  if (varies_window && (validates || !percentiles.empty()))
    throw UsageError("-V: its table has no room for -c or -z");
  if (varies_window && window != kUsualWindow) throw UsageError("-W: -V sets the windows");
  read_places();
  // MPI allocates no GPU memory. OMB too creates such a window, though its heading says otherwise.
  if (is_one_sided() && request.has_gpu_memory() && chosen["creation"] == "allocate")
    chosen["creation"] = rma::kCreationAxis.default_for_gpu;
  for (const auto& [axis, value] : chosen) {
    const char* const flag = axis == "sync" ? "-s" : axis == "creation" ? "-w" : "-t";
    reading(flag, [&, &axis = axis, &value = value] { set_axis(request, axis, value); });
  }
}

Request OmbOptions::outline() const {
  Request all = request;
  if (has_own_sizes) all.sizes = {most_size};
  return all;
}

void OmbOptions::read_program(std::string_view program) {
  static const std::map<std::string, std::string_view> others{{"bw_fan_in", "fan-in-bandwidth"},
                                                              {"bw_fan_out", "fan-out-bandwidth"},
                                                              {"init", "init"},
                                                              {"hello", "init"}};
  constexpr std::string_view kPersistent = "_persistent";
  name = program.substr(4);
  if (name.ends_with(kPersistent)) {
    name.resize(name.size() - kPersistent.size());
    mode = Mode::persistent;
  } else if (name.starts_with('i') && find_peer(&PeerNames::omb, name.substr(1)) != nullptr) {
    name.erase(0, 1);
    mode = Mode::nonblocking;
  }
  const PeerNames* const names = find_peer(&PeerNames::omb, name);
  if (names == nullptr && !others.contains(name))
    throw UsageError("{} is none of OMB's MPI programs", program);
  request = request_for(names != nullptr ? names->benchmark : others.at(name));
  request.modes = {mode};
  if (is_collective()) request.after_barrier = {true};
  if (is_one_sided()) {
    chosen["sync"] = name == "put_bibw" ? "pscw" : name == "get_acc_latency" ? "lock" : "flush";
    chosen["creation"] = name == "get_acc_latency" ? "create" : "allocate";
  }
  if (name == "latency_mt") chosen["threads"] = "1:2";
  if (name == "latency_mp") chosen["processes"] = "2:2";
  if (overlaps()) chosen["overlap"] = "yes";
}

void OmbOptions::read_flag(char flag, const std::string& value) {
  const auto only_if = [](bool applies) {
    if (!applies) throw UsageError("it does not apply to this benchmark");
  };
  only_if(benchmark().name != "init");
  if (std::string_view("mMTDcdb").contains(flag)) only_if(!benchmark().has(kSizeless));
  switch (flag) {
    case 'm':
      only_if(!benchmark().has(kOneElement));
      return read_sizes(value);
    case 'i':
      iterations = parse_count(value, 1, kMostIterations);
      return;
    case 'x':
      warm_up = parse_count(value, 0, kMostIterations);
      return;
    case 'W':
      only_if(is_stream());
      window = parse_count(value, 1, 65536);
      return;
    case 'V':
      return only_if(varies_window = name == "mbw_mr");
    case 'p':
      return set_axis(request, "pairs", value);
    case 'R':
      only_if(name == "mbw_mr");
      prints_rate = parse_count(value, 0, 1) == 1;
      return;
    case 'f':
      return only_if(is_full = is_collective());
    case 'z':
      for (const std::string_view percent : split(value.empty() ? std::string_view("50,90,99") : value, ','))
        percentiles.push_back(parse_count(percent, 1, 99));
      return;
    case 'c':
      if (!value.empty()) throw UsageError("fabmark keeps no log of checks; it names the first wrong byte");
      validates = true;
      return;
    case 'b':
      request.buffers = {one_of(value, {"single", "multiple"}) == "single" ? "hot" : "separate"};
      return;
    case 'M':
      memory_limit = parse_size(value);
      return;
    case 'T':
      datatypes = {"mpi_char", "mpi_int", "mpi_float"};
      if (one_of(lower_case(value), {"mpi_char", "mpi_int", "mpi_float", "all"}) != "all")
        datatypes = {lower_case(value)};
      return;
    case 'D':
      return read_layout(value);
    case 'k':
      if (value != "rotate" && !value.starts_with("fixed:")) throw UsageError("write fixed:RANK or rotate");
      request.roots.clear();
      return set_axis(request, "root", value.substr(value.find(':') + 1));
    case 'l':
      return set_axis(request, "in-place");
    case 't':
      if (overlaps()) {
        chosen["overlap"] = value == "0" ? "yes" : "tests:" + value;
        return;
      }
      only_if(name == "latency_mt" || name == "latency_mp");
      chosen[name == "latency_mt" ? "threads" : "processes"] = value.contains(":") ? value : "1:" + value;
      return;
    case 'w':
      chosen["creation"] = value;
      return;
    case 's':
      std::ranges::replace(chosen["sync"] = value, '_', '-');
      return;
    case 'N':
      request.own.erase("topology");
      return set_axis(request, "topology", value);
    case 'q':
      request.own.erase("partitions");
      return set_axis(request, "partitions", value);
    case 'd':
      if (value != "cuda" && value != "managed")
        throw UsageError("fabmark has cuda and managed, and not '{}'", value);
      device = value;
      return;
    default:
      throw UsageError("fabmark cannot honour this flag");
  }
}

void OmbOptions::read_sizes(const std::string& value) {
  const std::vector<std::string_view> ends = split(value, ':');
  if (ends.size() > 2 || value.empty()) throw UsageError("write MAX or MIN:MAX");
  if (ends.size() == 2 && !ends.front().empty())
    least_size = std::max<std::uint64_t>(parse_size(ends.front()), 1);
  if (!ends.back().empty()) most_size = parse_size(ends.back());
  has_own_sizes = true;
}

void OmbOptions::read_layout(const std::string& value) {
  const std::vector<std::string_view> parts = split(value, ':');
  std::string layout = "contiguous";
  if (one_of(parts.front(), {"cont", "vect", "indx"}) == "vect") {
    if (parts.size() != 3) throw UsageError("write vect:STRIDE:BLOCK");
    stride_ = parse_count(parts[1], 1, INT_MAX);
    block_ = parse_count(parts[2], 1, INT_MAX);
    layout = fmt::format("vector:{}:{}", stride_, block_);
  } else if (parts.front() == "indx") {
    layout = "indexed";
    std::optional<std::int64_t> end;
    for (const std::string& line : lines_in_file(value.substr(value.find(':') + 1))) {
      const std::vector<std::string_view> cells = split(line, ',');
      if (cells.size() != 2) throw UsageError("'{}' is not DISPLACEMENT, LENGTH", line);
      const std::int64_t start = parse_count(cells[0], 0, INT_MAX);
      const int length = parse_count(cells[1], 1, INT_MAX);
      if (start < end) throw UsageError("the block '{}' begins before the last one has ended", line);
      layout += (end ? fmt::format(":{}", start - *end) : "") + fmt::format(":{}", length);
      end = start + length;
      indexed_elements_ = indexed_elements_.value_or(0) + length;
    }
    layout += ":0";
  }
  request.own.erase("layout");
  set_axis(request, "layout", layout);
}

std::uint64_t OmbOptions::transmitted(std::uint64_t size, std::uint64_t element) const {
  return element * indexed_elements_.value_or(size / element / stride_ * block_);
}

void OmbOptions::read_places() {
  if (places.empty()) {
    if (is_collective() && !device.empty()) set_axis(request, "memory", device);
    if (!is_collective() && !device.empty()) places = {"H", "H"};
    return;
  }
  if (places.size() != 2 || is_collective())
    throw UsageError(
        "'{}' is not a flag; only point-to-point and one-sided programs take two places, as in D D",
        places.back());
  std::string sides;
  for (const std::string& place : places) {
    reading("the place of a buffer", [&] { one_of(place, {"H", "D", "MH", "MD"}); });
    sides += (sides.empty() ? "" : ":") + std::string(place == "H"   ? "host"
                                                      : place == "D" ? "cuda"
                                                                     : "managed");
    if (place != "H" && device.empty()) device = "cuda";
    if (place.starts_with('M')) request.resides_on_host.push_back(place == "MH");
  }
  if (request.resides_on_host.size() == 2 && places[0] != places[1])
    throw UsageError("{} {}: both sides' managed memory must start in the same place", places[0], places[1]);
  request.resides_on_host.resize(std::min<std::size_t>(request.resides_on_host.size(), 1));
  set_axis(request, "memory", sides);
}

}  // namespace fabmark

#include "cli/stand_in/imb_options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/quantities.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

constexpr std::string_view kImbFlags = R"(
  -include NAME..., -exclude NAME..., -input FILE, -list
  -msglog [MIN:]MAX, -msglen FILE, -zero_size on|off
  -iter N[,MEGABYTES[,NON_AGGREGATE]]   without it, until the figure is sure
  -iter_policy dynamic|off, -warm_up on|off, -time SECONDS, -mem GIGABYTES
  -npmin N, -multi 0|1, -map PxQ
  -off_cache SIZE, -root_shift on|off, -sync on|off, -window_size N
  -data_type byte|char|int|float|double, -red_data_type char|int|float|double

FABMARK_OUTPUT=FILE also saves a result file.
)";

bool is_switched_on(const std::string& value) {
  const std::string word = lower_case(value);
  for (const char* on : {"on", "1", "yes", "enable", "true"}) {
    if (word == on) return true;
  }
  for (const char* off : {"off", "0", "no", "disable", "false"}) {
    if (word == off) return false;
  }
  throw UsageError("'{}' is neither on nor off", value);
}

double positive_number(std::string_view text) {
  const auto number = to_number<double>(text);
  if (!number || !std::isfinite(*number) || *number <= 0)
    throw UsageError("'{}' is not a number above zero", text);
  return *number;
}

std::vector<std::string> names_of_tests(const std::vector<ImbTest>& tests) {
  std::vector<std::string> names;
  names.reserve(tests.size());
  for (const ImbTest& test : tests) names.push_back(test.name);
  return names;
}

// The benchmarks that the words name, under the flag that came last.
class ImbSelection {
 public:
  explicit ImbSelection(std::vector<ImbTest> known) : known_(std::move(known)) {}

  void add(const std::string& flag, std::string_view words) {
    for (const std::string_view word : split(words, ',')) {
      if (word.empty()) continue;
      const auto found =
          std::ranges::find(known_, lower_case(word), [](auto& test) { return lower_case(test.name); });
      if (found == known_.end()) reject_name("benchmark", word, names_of_tests(known_));
      (flag == "-exclude" ? excluded_ : flag == "-include" ? included_ : named_).push_back(*found);
    }
  }

  std::vector<ImbTest> chosen() && {
    if (named_.empty()) std::ranges::copy_if(known_, std::back_inserter(named_), &ImbTest::is_usual);
    named_.insert(named_.end(), included_.begin(), included_.end());
    std::vector<ImbTest> tests;
    for (const ImbTest& test : named_) {
      if (std::ranges::count(tests, test.name, &ImbTest::name) +
              std::ranges::count(excluded_, test.name, &ImbTest::name) ==
          0)
        tests.push_back(test);
    }
    if (tests.empty()) throw UsageError("-exclude leaves no benchmark");
    return tests;
  }

 private:
  std::vector<ImbTest> known_;
  std::vector<ImbTest> named_;
  std::vector<ImbTest> included_;
  std::vector<ImbTest> excluded_;
};

}  // namespace

ImbOptions::ImbOptions(std::string_view name, const std::vector<std::string>& words)
    : program(name), arguments(words), sizes(parse_sizes("1:4MiB")) {
  const std::vector<ImbTest> known = imb_tests_of(program);
  ImbSelection selection(known);
  if (is_p2p()) volume = 800 * kMiB;
  std::string flag;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      selection.add(flag, *word);
      continue;
    }
    flag = *word;
    if (flag == "-h" || flag == "-help" || flag == "--help" || flag == "-list") {
      help = fmt::format(
          "Usage: {} [NAME...] [flags]\nfabmark, standing in for this program of IMB's.\n\n  {}\n{}", program,
          fmt::join(names_of_tests(known), "\n  "), flag == "-list" ? "" : kImbFlags);
      return;
    }
    if (flag == "-include" || flag == "-exclude") continue;
    reading(flag, [&] {
      if (++word == words.end()) throw UsageError("it needs a value, or there is no such flag; see -help");
      if (flag != "-input") return read_flag(flag, *word);
      for (const std::string& line : lines_in_file(*word)) selection.add(flag, line);
    });
  }
  tests = std::move(selection).chosen();
  if (!has_listed_sizes && has_zero_size_ && !(is_p2p() && has_own_sizes_)) sizes.insert(sizes.begin(), 0);
  if (rotates_root && !synchronises)
    throw UsageError("-root_shift: fabmark cannot honour it together with -sync off");
}

Request ImbOptions::outline() const {
  Request all = request_for("latency");
  if (has_own_sizes_) all.sizes = sizes;
  return all;
}

void ImbOptions::read_sizes(const std::string& flag, const std::string& value) {
  constexpr int kLargestPower = 40;
  has_own_sizes_ = true;
  has_listed_sizes = flag == "-msglen";
  sizes.clear();
  if (has_listed_sizes) {
    for (const std::string& line : lines_in_file(value)) sizes.push_back(parse_size(line));
    if (sizes.size() > kMostSizes) throw UsageError("that is more than the limit of {} sizes", kMostSizes);
    return;
  }
  const std::vector<std::string_view> ends = split(value, ':');
  if (ends.size() > 2) throw UsageError("write MAX or MIN:MAX");
  const int least = ends.size() == 2 ? parse_count(ends.front(), 0, kLargestPower) : 0;
  for (int power = least; power <= parse_count(ends.back(), least, kLargestPower); ++power)
    sizes.push_back(std::uint64_t{1} << power);
}

void ImbOptions::read_flag(const std::string& flag, const std::string& value) {
  if (flag == "-msglog" || flag == "-msglen") {
    read_sizes(flag, value);
  } else if (flag == "-zero_size") {
    has_zero_size_ = is_switched_on(value);
  } else if (flag == "-iter") {
    const std::vector<std::string_view> numbers = split(value, ',');
    if (numbers.size() > 3) throw UsageError("it takes at most three numbers");
    iterations = parse_count(numbers[0], 1, kMostIterations);
    if (numbers.size() > 1) volume = parse_count(numbers[1], 1, kMostIterations) * kMiB;
    if (numbers.size() > 2) unaggregated_iterations = parse_count(numbers[2], 1, kMostIterations);
  } else if (flag == "-iter_policy" && (value == "off" || value == "dynamic")) {
    cuts_iterations = value == "dynamic";
  } else if (flag == "-warm_up") {
    warms_up = is_switched_on(value);
  } else if (flag == "-time") {
    longest_s = positive_number(value);
  } else if (flag == "-mem") {
    memory_gb = positive_number(value);
  } else if (flag == "-npmin" && !is_p2p()) {
    fewest_ranks = parse_count(value, 2, INT_MAX);
  } else if (flag == "-multi" && program == "IMB-MPI1") {
    prints_each_group = parse_count(value, 0, 1) == 1;
  } else if (flag == "-map" && !is_p2p()) {
    const std::vector<std::string_view> sides = split(value, 'x');
    if (sides.size() != 2) throw UsageError("write it like 4x2");
    map = {parse_count(sides[0], 1, INT_MAX), parse_count(sides[1], 1, INT_MAX)};
  } else if (flag == "-off_cache") {
    // Buffers are flushed, so the size of the cache does not matter.
    if (value != "-1") positive_number(split(value, ',').front());
    is_cold = true;
  } else if (flag == "-root_shift") {
    rotates_root = is_switched_on(value);
  } else if (flag == "-sync") {
    synchronises = is_switched_on(value);
    if (!synchronises && program == "IMB-NBC")
      throw UsageError("fabmark starts each of these calls after a barrier");
  } else if (flag == "-window_size") {
    window = parse_count(value, 1, 65536);
  } else if (flag == "-data_type" || flag == "-red_data_type") {
    std::vector<std::string> types{"char", "int", "float", "double"};
    if (flag == "-data_type") types.emplace_back("byte");
    if (!std::ranges::contains(types, lower_case(value))) reject_name("datatype", value, types);
    (flag == "-data_type" ? datatype : reduction_datatype) = lower_case(value);
  } else if ((flag != "-msgwr" && flag != "-msgrd" && flag != "-imb_barrier") || is_switched_on(value)) {
    throw UsageError("fabmark's {} cannot honour this; -help lists what it takes", program);
  }
}

}  // namespace fabmark

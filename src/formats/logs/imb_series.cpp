#include "formats/logs/imb_series.hpp"

#include <algorithm>
#include <cmath>

#include "formats/logs/names.hpp"
#include "model/text.hpp"

namespace fabmark::logs {
namespace {

bool remove_ending(std::string& name, std::string_view ending) {
  if (!name.ends_with(ending)) return false;
  name.resize(name.size() - ending.size());
  return true;
}

// Takes what fabmark has as an axis out of the name.
std::string plain_imb_name(const ImbSection& section, Series& series) {
  std::string name = lower_case(section.name);
  if (name.starts_with("multi-")) name.erase(0, 6);
  if (section.threads) remove_ending(name, "mt");
  if (remove_ending(name, "_pure")) series.variant["pure"] = "yes";
  if (remove_ending(name, "_persist")) series.mode = "persistent";
  if (remove_ending(name, "anysource")) series.variant["source"] = "any";
  if (remove_ending(name, "specificsource")) series.variant["source"] = "specific";
  if (name.starts_with('i') && find_peer(&PeerNames::imb, name.substr(1)) != nullptr) {
    name.erase(0, 1);
    series.mode = "nonblocking";
  }
  return name;
}

// Without aggregation each operation is completed before the next; with it they stream.
void name_other(const ImbRun& run, const ImbSection& section, std::string name, Table& table) {
  Series& series = table.series;
  std::ranges::replace(name, '_', '-');
  const bool is_local = run.part.ends_with("RMA") && remove_ending(name, "-local");
  if (is_local) name = name.ends_with("-all") ? "one-" + name : "unidir-" + name;
  if (run.part.ends_with("RMA")) series.variant["sync"] = is_local ? "flush-local" : "flush";
  if (run.part.ends_with("RMA") || run.part == "MPI-2") series.variant["creation"] = "create";
  if (run.part == "MPI-2" && name == "accumulate") {
    series.variant["sync"] = "fence";
    name = "all-accumulate-one";
  }
  const bool is_atomic = name.ends_with("accumulate") || name == "fetch-and-op" || name == "compare-and-swap";
  const bool is_one_way = name.starts_with("unidir-");
  const bool is_two_way = name.starts_with("bidir-");
  if (section.aggregate && (is_atomic || is_one_way || is_two_way)) {
    series.benchmark = (is_atomic ? name : name.substr(name.find('-') + 1)) + (is_two_way ? "-bi" : "") +
                       (*section.aggregate ? "-bandwidth" : "-latency");
    table.printed_messages = 1;
    if (run.part == "MPI-2") series.variant["sync"] = "fence";
    return;
  }
  series.benchmark = std::move(name);
  // The other one-sided benchmarks have one mode, but for the aggregate form of IMB-EXT's accumulate.
  const bool is_as_ours =
      run.part.ends_with("RMA") || (series.benchmark == "all-accumulate-one" && section.aggregate == false);
  if (section.aggregate && !is_as_ours)
    series.variant["completion"] = *section.aggregate ? "aggregate" : "each";
  if (section.is_p2p) table.printed_messages = section.ranks;
}

// IMB gives one pair and many the same name.
void name_pairs(const ImbSection& section, Table& table) {
  Series& series = table.series;
  const bool is_stream = series.benchmark.ends_with("bandwidth");
  const int pairs = std::max(section.ranks.value_or(2) / 2, 1);
  const int all_pairs =
      static_cast<int>(std::min<std::int64_t>(std::int64_t{pairs} * section.groups, 1 << 24));
  const int both_ways =
      series.benchmark == "bi-bandwidth" || (section.is_p2p && series.benchmark == "pingping") ? 2 : 1;
  table.printed_messages = is_stream || section.is_p2p ? both_ways * pairs : 1;
  if (is_stream && !section.ranks)
    table.notes.emplace_back("a table gives no number of ranks; one pair is assumed");
  series.ranks = 2;
  series.streams = all_pairs;
  if (all_pairs == 1 || series.benchmark == "pingping") return;
  series.benchmark = "multi-" + series.benchmark;
  series.ranks = 2 * all_pairs;
  series.streams = 1;
}

}  // namespace

std::string ImbRun::read_banner(std::string_view comment) {
  const std::string_view release = comment.substr(0, comment.find(','));
  const std::string_view number =
      release.substr(std::min(release.find_first_of("0123456789"), release.size()), 30);
  const std::string lower = lower_case(number);
  if (const auto major = count_after(lower, ""))
    version = {*major, count_after(lower, "update").value_or(count_after(lower, ".").value_or(0))};
  std::string_view rest = after(comment, ",").value_or("");
  part = take_word(rest);
  if (rest.contains("GPU")) memory = "device";
  return number.empty() ? "IMB" : fmt::format("IMB {}", number);
}

void ImbRun::read_comment(std::string_view comment) {
  const auto value = [&] { return datatype_name(after(comment, ":").value_or("")); };
  if (comment.starts_with("MPI_Datatype for reductions")) {
    reduction_datatype = value();
  } else if (comment.starts_with("MPI_Datatype")) {
    datatype = value();
  } else if (comment.starts_with("MPI_Op")) {
    op = value();
  } else if (comment.starts_with("Message lengths were user defined")) {
    has_own_sizes = true;
  }
  // The calling sequence, which may take several lines.
  if (comment.contains("-off_cache")) cold = true;
  if (auto shift = after(comment, "-root_shift")) {
    const std::string_view word = take_word(*shift);
    rotates_root = word == "on" || word == "1" || word == "yes" || word == "enable" || word == "true";
  }
  if (auto kind = after(comment, "-mem_alloc_type")) {
    const std::string_view word = take_word(*kind);
    memory = word == "cpu" ? "host" : word == "host" ? "pinned" : word == "shared" ? "managed" : "device";
  }
}

Table imb_table(const ImbRun& run, const ImbSection& section) {
  Table table{.series = {.memory = run.memory, .ranks = section.ranks, .streams = section.groups}};
  Series& series = table.series;
  const std::string name = plain_imb_name(section, series);
  const PeerNames* const names = find_peer(&PeerNames::imb, name);
  if (names == nullptr) {
    name_other(run, section, name, table);
  } else {
    series.benchmark = names->benchmark;
    if (names->family == PeerFamily::pair) name_pairs(section, table);
    if (names->family == PeerFamily::ring) table.printed_messages = name == "exchange" ? 4 : 2;
    if (names->is_rooted() && run.rotates_root) series.variant["root"] = "rotate";
  }
  if (names != nullptr && names->reduces()) {
    if (!run.reduction_datatype.empty()) series.variant["datatype"] = run.reduction_datatype;
    if (!run.op.empty()) series.variant["op"] = run.op;
  } else if (name != "barrier" && !run.datatype.empty() && run.datatype != "byte") {
    series.variant["datatype"] = run.datatype;
  }
  if (run.cold && name != "barrier") series.buffers = "cold";
  // It writes and reads its buffers while the clock runs.
  if (section.is_p2p && names != nullptr) series.variant["suite"] = "p2p";
  if (section.threads > 1) {
    series.variant["threads"] = fmt::to_string(*section.threads);
    series.streams =
        static_cast<int>(std::min<std::int64_t>(std::int64_t{series.streams} * *section.threads, 1 << 24));
    if (table.printed_messages) *table.printed_messages *= *section.threads;
  }
  return table;
}

std::optional<int> imb_size_factor(const ImbRun& run, const Series& series) {
  if (series.benchmark == "reduce-scatter-block") return series.ranks;
  if (series.benchmark != "reduce-scatter") return 1;
  if (!run.version) return std::nullopt;
  // It was the whole input, and became one rank's part.
  return *run.version >= std::pair(2019, 1) ? series.ranks : 1;
}

void convert_imb_megabytes(const ImbRun& run, Table& table) {
  bool is_binary = run.version && *run.version < std::pair(2017, 1);
  // A row that is exact enough shows the unit itself.
  for (const Row& row : table.rows) {
    const Printed rate = row.rate ? row.rate.times(1e-6)
                         : row.time
                             ? Printed{table.printed_messages.value_or(0) / row.time.value, row.time.rounding}
                             : Printed{};
    if (!rate || !row.bandwidth || rate.rounding + row.bandwidth.rounding > 0.01) continue;
    const double unit = rate.value * static_cast<double>(row.bytes) / row.bandwidth.value;
    if (std::abs(unit - 1) < 0.015) is_binary = false;
    if (std::abs(unit - kMebibytesToMb) < 0.015) is_binary = true;
  }
  if (!is_binary) return;
  for (Row& row : table.rows) row.bandwidth = row.bandwidth.converted(kMebibytesToMb);
}

}  // namespace fabmark::logs

#include "formats/logs/nccl_series.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/logs/names.hpp"

namespace fabmark::logs {
namespace {

using Candidates = std::vector<std::string_view>;

// Bus bandwidth over algorithm bandwidth, from the fastest row.
Printed bus_factor_of(const NcclSweep& sweep) {
  const Row& row =
      *std::ranges::max_element(sweep.out_of_place, {}, [](const Row& r) { return r.bandwidth.value; });
  if (!row.bandwidth || !row.bus_bandwidth) return {};
  return {row.bus_bandwidth.value / row.bandwidth.value, row.bus_bandwidth.rounding + row.bandwidth.rounding};
}

bool could_be(Printed printed, double value) {
  return !printed || std::abs(printed.value - value) <= 1.1 * printed.value * printed.rounding;
}

// The programs that could have printed these rows. alltoall and sendrecv do not check their in-place data.
Candidates deduce_collective(const NcclSweep& sweep, std::optional<int> ranks) {
  const bool reduces = sweep.op && !sweep.op->empty() && sweep.op != "none";
  const bool has_blocks = sweep.blocks > 1;
  const bool is_old = !sweep.op || !sweep.root;  // each program had its own columns
  const bool skips_check = sweep.checked_out_of_place && !sweep.checked_in_place;
  if (!sweep.blocks || ranks == 1) return {};
  if (sweep.root >= 0) {
    if (reduces) return {"reduce"};
    return has_blocks ? Candidates{"gather", "scatter"} : Candidates{"bcast"};
  }
  const Printed factor = bus_factor_of(sweep);
  if (has_blocks && reduces) return {"reduce-scatter-block"};
  if (has_blocks) {
    if (!could_be(factor, 1 - 1.0 / sweep.blocks.value_or(1))) return {"hypercube"};
    if (is_old) return {sweep.op ? "alltoall" : "allgather"};
    if (sweep.checked_out_of_place) return {skips_check ? "alltoall" : "allgather"};
    return {"allgather", "alltoall"};
  }
  if (!reduces || skips_check) return {"sendrecv"};
  if (is_old || sweep.checked_in_place || !could_be(factor, 1)) return {"allreduce"};
  if (ranks > 2 && !could_be(factor, 2 - 2.0 / *ranks)) return {"sendrecv"};
  return {"allreduce", "sendrecv"};
}

void name_collective(const NcclRun& run, const NcclSweep& sweep, const LogHints& hints, Table& table) {
  std::string& name = table.series.benchmark;
  if (!run.program.empty()) {
    const PeerNames* const names = find_peer(&PeerNames::nccl, run.program);
    name = names != nullptr ? names->benchmark : run.program;
    return;
  }
  const Candidates candidates = deduce_collective(sweep, run.ranks);
  if (candidates.size() == 1) {
    name = candidates.front();
    table.notes.push_back(
        fmt::format("the log does not name its collective, but its columns fit only {}", name));
    return;
  }
  const std::string choice =
      candidates.empty() ? "any collective" : fmt::to_string(fmt::join(candidates, " or "));
  name = hints.benchmark == "reduce-scatter" ? "reduce-scatter-block" : hints.benchmark;
  if (name.empty()) {
    table.notes.push_back(fmt::format("the log could be of {}; --benchmark names it", choice));
  } else if (!candidates.empty() && !std::ranges::contains(candidates, name)) {
    refuse(sweep.line, fmt::format("--benchmark says {}, but these rows are of {}", name, choice));
  }
}

std::optional<int> count_nccl_ranks(const NcclRun& run, const NcclSweep& sweep, std::string_view benchmark) {
  if (sweep.blocks > 1) return sweep.blocks;
  // An excerpt may list only the first few ranks.
  if (run.ranks && benchmark == "allreduce" && !could_be(bus_factor_of(sweep), 2 - 2.0 / *run.ranks))
    return std::nullopt;
  return run.ranks;
}

}  // namespace

std::optional<int> nccl_type_size(std::string_view type) {
  static constexpr std::array<std::pair<std::string_view, int>, 14> kSizes{{{"float", 4},
                                                                            {"double", 8},
                                                                            {"half", 2},
                                                                            {"bfloat16", 2},
                                                                            {"int8", 1},
                                                                            {"uint8", 1},
                                                                            {"char", 1},
                                                                            {"int", 4},
                                                                            {"int32", 4},
                                                                            {"uint32", 4},
                                                                            {"int64", 8},
                                                                            {"uint64", 8},
                                                                            {"f8e4m3", 1},
                                                                            {"f8e5m2", 1}}};
  for (const auto& [name, size] : kSizes) {
    if (name == type) return size;
  }
  return type.starts_with("fp8_") ? std::optional(1) : std::nullopt;
}

Table nccl_table(const NcclRun& run, NcclSweep& sweep, const LogHints& hints) {
  Table table{.series = {.layer = run.is_rccl ? "rccl" : "nccl",
                         .memory = run.is_rccl ? "rocm" : "cuda",
                         .streams = run.groups},
              .rates_are_of_mean = true};
  Series& series = table.series;
  name_collective(run, sweep, hints, table);
  series.ranks = count_nccl_ranks(run, sweep, series.benchmark);
  if (!series.ranks) series.ranks = hints.ranks;
  if (!series.ranks) table.notes.emplace_back("the log does not list its ranks; --ranks gives their number");

  const PeerNames* const names = find_peer(&PeerNames::benchmark, series.benchmark);
  const bool reduces = names != nullptr && names->reduces();
  const std::string datatype = datatype_name(sweep.datatype);
  // Where nothing is computed, the type does not matter to NCCL; float is what its tests use unasked.
  if (reduces || datatype != "float") series.variant["datatype"] = datatype;
  if (reduces && sweep.op && !sweep.op->empty()) series.variant["op"] = *sweep.op;
  if (sweep.root > 0) series.variant["root"] = fmt::to_string(*sweep.root);

  const int blocks = reduces ? 1 : sweep.blocks.value_or(1);
  table.printed_messages = series.benchmark == "hypercube" ? std::max(blocks - 1, 1) : blocks;
  for (std::vector<Row>* rows : {&sweep.out_of_place, &sweep.in_place}) {
    for (Row& row : *rows) row.bytes /= blocks;
  }
  return table;
}

}  // namespace fabmark::logs

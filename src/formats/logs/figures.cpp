#include "formats/logs/figures.hpp"

#include <algorithm>
#include <cmath>

#include "model/units.hpp"

namespace fabmark::logs {
namespace {

// A printed figure that is this exact is kept as it is, so that its owner recognises it.
constexpr double kExactEnough = 0.01;

// The formulas of docs/benchmarks.md.
struct Traffic {
  std::optional<double> messages;  // the bandwidth is this many sizes over the time
  std::optional<double> bus_factor;
};

Traffic collective_traffic(std::string_view name, double ranks) {
  const double others = (ranks - 1) / ranks;
  if (name == "allreduce") return {1, 2 * others};
  if (name.starts_with("reduce-scatter")) return {1, others};
  for (const std::string_view stem : {"gather", "scatter", "allgather", "alltoall"}) {
    if (name.starts_with(stem)) return {ranks, others};
  }
  return {};
}

Traffic traffic_of(const Series& series) {
  const std::string_view name = series.benchmark;
  if (name == "bcast" || name == "reduce") return {1, 1};
  if (name == "sendrecv") return {2};
  if (name == "exchange") return {4};
  if (name == "pingping") return {1};
  if (name.ends_with("latency") || name.ends_with("bandwidth")) {
    const double directions = name.contains("bi-bandwidth") ? 2 : 1;
    if (!name.starts_with("multi-")) return {directions};
    return series.ranks > 1 ? Traffic{directions * (*series.ranks - *series.ranks % 2) / 2} : Traffic{};
  }
  if (series.ranks) return collective_traffic(name, *series.ranks);
  return name == "allreduce" || name.starts_with("reduce-scatter") ? Traffic{1} : Traffic{};
}

// The printed figure, unless it is coarse and the derived one is finer and agrees with it.
Printed finer(Printed printed, Printed derived) {
  if (!derived || (printed && printed.rounding <= std::max(kExactEnough, derived.rounding))) return printed;
  const double leeway = 1.01 * printed.value * (printed.rounding + derived.rounding);
  if (printed && std::abs(printed.value - derived.value) > leeway) return printed;
  return {significant(derived.value), derived.rounding};
}

Printed time_from_rates(const Row& row, double messages) {
  if (row.rate && (!row.bandwidth || row.rate.rounding < row.bandwidth.rounding))
    return {messages * 1e6 / row.rate.value, row.rate.rounding};
  if (!row.bandwidth) return {};
  return {messages * static_cast<double>(row.bytes) / row.bandwidth.value, row.bandwidth.rounding};
}

std::optional<double> stored(Printed figure) { return figure ? std::optional(figure.value) : std::nullopt; }

void fill_figures(Measurement& m, const Table& table, const Traffic& traffic, Row row) {
  const auto counted_messages = table.printed_messages ? table.printed_messages : traffic.messages;
  Printed& basis = table.rates_are_of_mean ? row.mean : row.time;
  if (counted_messages) basis = finer(basis, time_from_rates(row, *counted_messages));
  if (!row.time && !row.mean) {
    m.status = "not printed: the log's figure is zero or not a number";
    return;
  }
  m.time_us = stored(row.time);
  m.time_rank_mean_us = stored(row.mean);
  m.time_p99_us = stored({row.p99_us});
  m.rounding = significant(std::max(row.time.rounding, row.mean.rounding));
  m.window = table.window;

  const int streams = table.series.streams;
  if (const auto messages = traffic.messages ? traffic.messages : counted_messages; messages && basis) {
    const double conversion = *messages * streams / counted_messages.value_or(1);
    const double rate = *messages * streams / basis.value;
    const Printed bandwidth{rate * static_cast<double>(row.bytes), basis.rounding};
    m.bandwidth_mb_s = stored(finer(row.bandwidth.converted(conversion), bandwidth));
    if (row.rate || table.series.benchmark.ends_with("bandwidth"))
      m.messages_per_s = stored(finer(row.rate.converted(conversion), {rate * 1e6, basis.rounding}));
    m.bus_bandwidth_mb_s =
        stored(finer(row.bus_bandwidth.converted(streams), bandwidth.times(traffic.bus_factor.value_or(0))));
  } else {
    m.bandwidth_mb_s = stored(row.bandwidth.converted(streams));
    m.bus_bandwidth_mb_s = stored(row.bus_bandwidth.converted(streams));
  }
}

}  // namespace

void add_measurements(const Table& table, std::vector<Measurement>& measurements) {
  const Traffic traffic = traffic_of(table.series);
  for (const Row& row : table.rows) {
    Measurement& m = measurements.emplace_back();
    m.point.series = table.series;
    m.point.bytes = row.bytes;
    if (row.status == kOk) {
      fill_figures(m, table, traffic, row);
    } else {
      m.status = row.status;
    }
  }
}

}  // namespace fabmark::logs

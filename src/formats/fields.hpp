#pragma once

#include <concepts>
#include <type_traits>

#include "model/result.hpp"

// The stored name of every field of the model, once, for the JSON reader and writer and for CSV.
// `fields(object, visit)` calls `visit(name, member)` for each.
namespace fabmark {

template <class Object, class Type>
concept MaybeConst = std::same_as<std::remove_const_t<Object>, Type>;

void fields(MaybeConst<Stall> auto& stall, auto&& visit) {
  visit("cause", stall.cause);
  visit("count", stall.count);
  visit("length_us", stall.length_us);
  visit("frequency", stall.frequency);
  visit("off_cpu_us", stall.off_cpu_us);
  visit("context_switches", stall.context_switches);
  visit("tcp_retransmissions", stall.tcp_retransmissions);
}

void fields(MaybeConst<Measurement> auto& measurement, auto&& visit) {
  auto& series = measurement.point.series;
  visit("benchmark", series.benchmark);
  visit("layer", series.layer);
  visit("mode", series.mode);
  visit("memory", series.memory);
  visit("ranks", series.ranks);
  visit("streams", series.streams);
  visit("bytes", measurement.point.bytes);
  visit("time_us", measurement.time_us);
  visit("time_low_us", measurement.time_low_us);
  visit("time_high_us", measurement.time_high_us);
  visit("time_rank_mean_us", measurement.time_rank_mean_us);
  visit("bandwidth_mb_s", measurement.bandwidth_mb_s);
  visit("status", measurement.status);
  visit("buffers", series.buffers);
  visit("variant", series.variant);
  visit("time_min_us", measurement.time_min_us);
  visit("time_p99_us", measurement.time_p99_us);
  visit("bus_bandwidth_mb_s", measurement.bus_bandwidth_mb_s);
  visit("messages_per_s", measurement.messages_per_s);
  visit("rounding", measurement.rounding);
  visit("stopped_by", measurement.stopped_by);
  visit("start", measurement.start);
  visit("hosts", measurement.hosts);
  visit("window", measurement.window);
  visit("operations", measurement.operations);
  visit("samples_us", measurement.samples_us);
  visit("figures", measurement.figures);
  visit("time_mean_us", measurement.time_mean_us);
  visit("time_max_us", measurement.time_max_us);
  visit("validated_count", measurement.validated_count);
  visit("stall", measurement.stall);
}

void fields(MaybeConst<GpuPlace> auto& gpu, auto&& visit) {
  visit("name", gpu.name);
  visit("uuid", gpu.uuid);
  visit("pci_address", gpu.pci_address);
  visit("numa_node", gpu.numa_node);
  visit("shared", gpu.shared);
}

void fields(MaybeConst<RankPlace> auto& place, auto&& visit) {
  visit("host", place.host);
  visit("cpus", place.cpus);
  visit("cores", place.cores);
  visit("numa_nodes", place.numa_nodes);
  visit("bound", place.bound);
  visit("shares_core", place.shares_core);
  visit("gpu", place.gpu);
}

void fields(MaybeConst<ReferenceSample> auto& sample, auto&& visit) {
  visit("at_s", sample.at_s);
  visit("copy_mb_s", sample.copy_mb_s);
  visit("cache_line_ns", sample.cache_line_ns);
}

void fields(MaybeConst<EagerLimit> auto& limit, auto&& visit) {
  visit("mode", limit.mode);
  visit("bytes", limit.bytes);
  visit("searched_up_to", limit.searched_up_to);
  visit("time_below_us", limit.time_below_us);
  visit("time_above_us", limit.time_above_us);
}

void fields(MaybeConst<Path> auto& path, auto&& visit) {
  visit("peer", path.peer);
  visit("across_hosts", path.across_hosts);
  visit("transport", path.transport);
  visit("interface", path.interface);
  visit("rated_mb_s", path.rated_mb_s);
  visit("zero_byte_latency_us", path.zero_byte_latency_us);
  visit("eager_limits", path.eager_limits);
  visit("evidence", path.evidence);
}

void fields(MaybeConst<Hazard> auto& hazard, auto&& visit) {
  visit("kind", hazard.kind);
  visit("ranks", hazard.ranks);
  visit("facts", hazard.facts);
}

void fields(MaybeConst<Link> auto& link, auto&& visit) {
  visit("from", link.from);
  visit("to", link.to);
  visit("latency_us", link.latency_us);
  visit("bandwidth_mb_s", link.bandwidth_mb_s);
  visit("alone", link.alone);
}

void fields(MaybeConst<Circumstances> auto& circumstances, auto&& visit) {
  visit("tool", circumstances.tool);
  visit("started", circumstances.started);
  visit("command", circumstances.command);
  visit("library", circumstances.library);
  visit("versions", circumstances.versions);
  visit("launcher", circumstances.launcher);
  visit("cpu", circumstances.cpu);
  visit("allocated_nodes", circumstances.allocated_nodes);
  visit("expected_nodes", circumstances.expected_nodes);
  visit("ranks", circumstances.ranks);
  visit("settings", circumstances.settings);
  visit("effective_settings", circumstances.effective_settings);
  visit("reference", circumstances.reference);
  visit("cache_bytes", circumstances.cache_bytes);
  visit("sustained_mb_s", circumstances.sustained_mb_s);
  visit("paths", circumstances.paths);
  visit("hazards", circumstances.hazards);
}

void fields(MaybeConst<Method> auto& method, auto&& visit) {
  visit("precision", method.precision);
  visit("budget_s", method.budget_s);
  visit("seed", method.seed);
}

void fields(MaybeConst<FailureOrigin> auto& failure, auto&& visit) {
  visit("message", failure.message);
  visit("host", failure.host);
  visit("rank", failure.rank);
  visit("signal", failure.signal);
  visit("benchmark", failure.benchmark);
  visit("bytes", failure.bytes);
}

void fields(MaybeConst<Result> auto& result, auto&& visit) {
  visit("complete", result.complete);
  visit("errors", result.errors);
  visit("failures", result.failures);
  visit("notes", result.notes);
  visit("duration_s", result.duration_s);
  visit("method", result.method);
  visit("circumstances", result.circumstances);
  visit("points", result.measurements);
  visit("finer_points", result.finer_measurements);
  visit("links", result.links);
}

// The kinds of member that are not plain values.
template <class T>
concept Record = requires(T& record) { fields(record, [](const char*, auto&) {}); };
template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

}  // namespace fabmark

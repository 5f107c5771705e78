#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/burst.hpp"
#include "analysis/curves/finer_sizes.hpp"
#include "analysis/curves/parts.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark::curves {
namespace {

constexpr double kLeastConfirmed = 1.15;
// A log has one mean a size, and no way to measure again.
constexpr double kLeastInLog = 1.5;
constexpr std::size_t kMostInLog = 3;

struct Cause {
  std::string key;
  std::string label;
  std::string words;
};

std::string describe_figure(const Sample& sample) {
  const bool has_bandwidth = sample.measurement->bandwidth_mb_s.has_value();
  return fmt::format("{} at {}",
                     has_bandwidth ? format_bandwidth(sample.bandwidth()) : format_time(sample.time_us),
                     format_size(sample.bytes));
}

std::string describe_change(const Curve& curve, const Sample& high, const Sample& low) {
  return fmt::format("{} slows from {} to {}", describe(curve.series()), describe_figure(high),
                     describe_figure(low));
}

// "; likewise bcast, gather"
std::string describe_sharers(const SharedDrop& effect) {
  std::set<std::string> names;
  for (const Drop& drop : effect) names.insert(drop.curve->series().benchmark);
  names.erase(effect.front().curve->series().benchmark);
  if (names.empty()) return "";
  return fmt::format("; {} drop{} there too", first_few({names.begin(), names.end()}, ", "),
                     names.size() == 1 ? "s" : "");
}

// `edge` is the best account of where the effect sets in.
Finding report(const SharedDrop& effect, const Drop& edge, const std::string& seen, const Cause& cause,
               const std::string& basis) {
  const std::string id = effect.front().is_dip ? "dip" : "fall";
  std::set<Series> series;
  for (const Drop& drop : effect) series.insert(drop.curve->series());
  return {id,
          Severity::info,
          fmt::format("{}{}. {}", seen, describe_sharers(effect), cause.words),
          {{"benchmark", edge.curve->series().benchmark},
           {"bytes", edge.before->bytes},
           {"next_bytes", edge.after->bytes},
           {"cause", cause.key},
           {"basis", basis}},
          CurveMark{{series.begin(), series.end()}, edge.after->bytes, id + cause.label}};
}

// The bytes that one rank reads and writes in one operation.
double working_set(const Curve& curve, const Sample& sample) {
  const std::string& name = curve.series().benchmark;
  const double blocks = curve.series().ranks.value_or(1);
  if (name.contains("alltoall")) return 2 * blocks * sample.size();
  if (name.contains("gather") || name.starts_with("scatter")) return (1 + blocks) * sample.size();
  return (name == "exchange" ? 4 : 2) * sample.size();
}

std::optional<Cause> blame_cache(const Drop& drop, const Drop& edge, const Circumstances& run) {
  const Curve& curve = *drop.curve;
  if (curve.crosses_hosts() || !curve.is_in_host_memory() || curve.series().buffers == "cold")
    return std::nullopt;
  // A cache is outgrown by degrees, and for good.
  const bool is_abrupt =
      edge.edge_depth() > std::max(1.5, std::pow(edge.after->size() / edge.before->size(), 2));
  const auto next = curve.between(drop.bottom->bytes, 2 * drop.bottom->bytes);
  if (is_abrupt || next.back().rate() > drop.top->rate()) return std::nullopt;

  for (std::size_t level = run.cache_bytes.size(); level > 0; --level) {
    const std::uint64_t cache = run.cache_bytes[level - 1];
    const double sharers = level == run.cache_bytes.size() ? curve.series().ranks.value_or(1) : 1;
    if (working_set(curve, *drop.before) > static_cast<double>(cache) ||
        sharers * working_set(curve, *drop.after) < static_cast<double>(cache)) {
      continue;
    }
    return Cause{
        "cache", fmt::format(": L{} cache", level),
        fmt::format("That fits the buffers outgrowing the L{} cache ({}); --buffers cold gives figures "
                    "that no cache helps.",
                    level, format_size(cache))};
  }
  return std::nullopt;
}

Cause cause_of_confirmed(const Drop& drop, const Drop& edge, const Circumstances& run) {
  if (const auto eager = eager_edge_in(edge, run)) {
    const std::string subject =
        eager->parts == 1
            ? "That is the protocol switch"
            : fmt::format("That fits the protocol switch, for data sent in {} parts", eager->parts);
    return {"protocol-switch", ": eager limit",
            fmt::format("{}: sends are eager only up to {}.", subject, format_size(eager->limit))};
  }
  if (exceeds_sustained_rate(*drop.top->measurement, run))
    return {"token-bucket", ": burst", "That fits the end of the token bucket's burst."};
  return blame_cache(drop, edge, run)
      .value_or(Cause{"unknown", "", "No measured protocol switch or cache size explains it."});
}

bool is_lone(const Drop& drop) {
  const Sample* const last = &drop.curve->samples.back();
  if (drop.before + 1 != drop.bottom) return false;
  return drop.bottom == last ||
         drop.bottom[1].rate() > std::min(drop.before->rate(), 2.2 * drop.bottom->rate());
}

Cause cause_in_log(const SharedDrop& effect, const Inference& inference) {
  const Drop& drop = effect.front();
  if (drop.before + 1 == drop.after && step_height(*drop.curve, *drop.after) > 1) {
    return {"step", ": switch?",
            "The added time stays at larger sizes, which suggests a switch of protocol or algorithm."};
  }
  if (is_lone(drop) && effect.size() == 1)
    return {"unknown", "?", "It is one figure of one sweep, and may be a disturbance; run it again."};
  const bool is_host_copy = inference.is_same_node && drop.curve->is_in_host_memory();
  if (is_host_copy && !drop.is_dip && drop.bottom->bytes >= 64 * kKiB) {
    return {"cache", ": cache?",
            fmt::format("For a memory copy, that fits {} outgrowing the cache.",
                        drop.curve->is_stream() ? "the window of messages" : "the buffers")};
  }
  return {"unknown", "", "The numbers alone do not say why."};
}

}  // namespace

void find_confirmed_drops(const Result& result, std::span<const Curve> all, Findings& findings) {
  if (result.finer_measurements.empty()) return;
  const Result second_look{.measurements = result.finer_measurements};
  const std::vector<Curve> finer = curves_in(second_look);
  for (const SharedDrop& effect : suspected_drops(all)) {
    const Drop& drop = effect.front();
    const auto again = std::ranges::find(finer, drop.curve->series(), &Curve::series);
    if (again == finer.end()) continue;
    const std::vector<Drop> seen =
        drops_in(*again, again->between(drop.before->bytes, drop.after->bytes), kLeastConfirmed);
    if (seen.empty()) continue;
    const Drop& edge = *std::ranges::max_element(seen, {}, &Drop::depth);
    // A slope has no edge worth naming.
    const bool is_slope = edge.edge_depth() < std::pow(edge.depth(), 0.75);
    const std::string change = is_slope ? describe_change(*again, *edge.top, *edge.bottom)
                                        : describe_change(*again, *edge.before, *edge.after);
    findings.push_back(report(effect, edge, "Measured again at finer sizes, " + change,
                              cause_of_confirmed(drop, edge, result.circumstances), "measured"));
  }
}

void find_drops_in_log(std::span<const Curve> all, const Inference& inference, Findings& findings) {
  for (const SharedDrop& effect : shared_drops(all, kLeastInLog, kMostInLog)) {
    const Drop& drop = effect.front();
    const bool is_told = inference.step != nullptr && share_route(*inference.stepping, *drop.curve) &&
                         drop.before->bytes < inference.step->bytes &&
                         inference.step->bytes <= drop.after->bytes;
    if (is_told) continue;
    std::string seen = "In this log, " + describe_change(*drop.curve, *drop.top, *drop.bottom);
    if (drop.top != drop.before || drop.bottom != drop.after) {
      seen += fmt::format(", most steeply between {} and {}", format_size(drop.before->bytes),
                          format_size(drop.after->bytes));
    }
    findings.push_back(report(effect, drop, seen, cause_in_log(effect, inference), "inferred"));
  }
}

}  // namespace fabmark::curves

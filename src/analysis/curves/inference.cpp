#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/curves/parts.hpp"
#include "model/units.hpp"

// docs/curves.md gives the reason for each bound.
namespace fabmark::curves {
namespace {

constexpr double kFastestNetworkUs = 0.5;
constexpr double kFastestNetworkGapUs = 0.025;
constexpr double kFastestTcpUs = 10;
constexpr double kSlowestBypassUs = 25;
constexpr double kSlowestTcpUs = 250;

struct Ethernet {
  std::string_view name;
  double line_mb_s;
};

// Faster ones carry RDMA as often as TCP, and TCP seldom fills them.
constexpr std::array<Ethernet, 3> kEthernets{
    {{"100-megabit Ethernet", 12.5}, {"gigabit Ethernet", 125}, {"10-gigabit Ethernet", 1250}}};
constexpr double kGigabitMbS = kEthernets[1].line_mb_s;
constexpr double kAboveLine = 1.05;

bool is_of_pairs(const Curve& curve) {
  return (curve.is_latency() || curve.is_stream()) && curve.is_in_host_memory();
}

bool is_of_one_pair(const Curve& curve) {
  const Series& series = curve.series();
  return series.streams == 1 && (!series.benchmark.starts_with("multi-") || series.ranks == 2);
}

// One direction of one pair, so that the bandwidth is that of one link.
bool is_one_flow(const Curve& curve) {
  return is_of_pairs(curve) && is_of_one_pair(curve) && !curve.series().benchmark.contains("bi-");
}

// Of the curves that `counts`, the small message that takes least time; or null.
const Sample* quickest_small(std::span<const Curve> all, auto counts) {
  const Sample* quickest = nullptr;
  for (const Curve& curve : all) {
    const Sample* const small = is_of_pairs(curve) && counts(curve) ? curve.small() : nullptr;
    if (small != nullptr && (quickest == nullptr || small->time_us < quickest->time_us)) quickest = small;
  }
  return quickest;
}

std::string describe_time(const Sample& sample) {
  return fmt::format("{} takes {} at {}", sample.measurement->point.series.benchmark,
                     format_time(sample.time_us), format_size(sample.bytes));
}

// The Ethernet whose rate the curve holds at its end; or null.
const Ethernet* ethernet_filled_by(const Curve& curve) {
  const Sample& last = curve.samples.back();
  if (!is_one_flow(curve) || last.bytes < 16 * kKiB || curve.samples.size() < 2) return nullptr;
  const Sample& previous = curve.samples[curve.samples.size() - 2];
  const auto plateau = curve.between(std::min(previous.bytes, last.bytes / 2), last.bytes);
  for (const Ethernet& ethernet : kEthernets) {
    // A traffic shaper lets bursts through. At 10 Gbit/s, that would look like a copy that outgrows a cache.
    const double ceiling = (ethernet.line_mb_s <= kGigabitMbS ? 10 : kAboveLine) * ethernet.line_mb_s;
    const auto fills = [&](const Sample& sample) { return sample.rate() > 0.88 * ethernet.line_mb_s; };
    if (last.rate() <= ethernet.line_mb_s && curve.peak().rate() < ceiling &&
        std::ranges::all_of(plateau, fills)) {
      return &ethernet;
    }
  }
  return nullptr;
}

std::optional<Finding> infer_ethernet(std::span<const Curve> all, const Sample* latency) {
  if (latency != nullptr && latency->time_us < kFastestTcpUs) return std::nullopt;
  for (const Curve& curve : all) {
    const Ethernet* const ethernet = ethernet_filled_by(curve);
    if (ethernet == nullptr) continue;
    // A slow memory copy or an old RDMA fabric can run at 10 Gbit/s too, but not with TCP's cost a message.
    const bool is_slow = ethernet->line_mb_s <= kGigabitMbS;
    if (!is_slow && latency == nullptr && (curve.small() == nullptr || curve.small()->time_us < 1)) continue;
    const Sample& last = curve.samples.back();
    return Finding{
        "transport",
        is_slow ? Severity::warning : Severity::info,
        fmt::format("Inferred from the numbers: this is TCP over {}, since {} levels off at that link's "
                    "rate, {}{}. If the hosts have a faster fabric, the library is not using it; fabmark run "
                    "names the interface.",
                    ethernet->name, curve.series().benchmark, format_bandwidth(last.rate()),
                    latency != nullptr ? ", and " + describe_time(*latency) : ""),
        {{"transport", "tcp"}, {"basis", "inferred"}, {"rated_mb_s", ethernet->line_mb_s}},
        CurveMark{{curve.series()}, last.bytes, std::string(ethernet->name)}};
  }
  return std::nullopt;
}

std::optional<Finding> infer_from_latency(std::span<const Curve> all) {
  const Sample* const latency =
      quickest_small(all, [](const Curve& curve) { return curve.is_latency() && is_of_one_pair(curve); });
  if (latency == nullptr) return std::nullopt;
  // A one-sided operation waits for the way back too.
  const std::string& name = latency->measurement->point.series.benchmark;
  const double one_way_us = latency->time_us / (name.starts_with("get") || name.starts_with("put") ? 2 : 1);
  if (one_way_us < kSlowestBypassUs) return std::nullopt;
  const bool is_tcp = one_way_us <= kSlowestTcpUs;
  const bool beats_gigabit = std::ranges::any_of(all, [](const Curve& curve) {
    return is_one_flow(curve) && curve.peak().rate() > kAboveLine * kGigabitMbS;
  });
  return Finding{
      "transport",
      beats_gigabit ? Severity::info : Severity::warning,
      fmt::format("Inferred from the numbers: {}, since {}, where RDMA needs a few us. {}; fabmark run tells "
                  "these apart.",
                  is_tcp ? "this is probably TCP" : "no fast fabric is at work", describe_time(*latency),
                  is_tcp ? "Ranks that share a core can look the same"
                         : "TCP between slow or distant hosts, RDMA in software and ranks that share a core "
                           "all look like this"),
      {{"transport", is_tcp ? "tcp" : "unknown"}, {"basis", "inferred"}}};
}

// What no network does, in words; empty if there is nothing.
std::string sign_of_memory_copy(std::span<const Curve> all, const Sample* latency) {
  if (latency != nullptr) return latency->time_us < kFastestNetworkUs ? describe_time(*latency) : "";
  // Below MPI, an adapter takes messages faster.
  const auto is_mpi_stream = [](const Curve& curve) {
    return is_one_flow(curve) && curve.is_stream() && curve.series().layer == "mpi";
  };
  const Sample* const gap = quickest_small(all, is_mpi_stream);
  if (gap != nullptr && gap->time_us < kFastestNetworkGapUs) {
    return fmt::format("one pair passes a message of {} every {}", format_size(gap->bytes),
                       format_time(gap->time_us));
  }
  for (const Curve& curve : all) {
    if (!is_mpi_stream(curve)) continue;
    for (const Sample& sample : curve.between(1, 8 * kKiB)) {
      const bool is_early = sample.bytes <= kKiB || sample.rate() > 2 * curve.samples.back().rate();
      if (sample.rate() < 15'000 || !is_early) continue;
      return fmt::format("one pair reaches {} with messages of only {}", format_bandwidth(sample.rate()),
                         format_size(sample.bytes));
    }
  }
  return "";
}

void infer_protocol_switch(std::span<const Curve> all, Inference& inference, Findings& findings) {
  double highest = 1;
  for (const Curve& curve : all) {
    // Many pairs at once also show how they get in each other's way.
    if ((!curve.is_latency() && !curve.is_stream()) || !is_of_one_pair(curve)) continue;
    // Steps among the smallest sizes come from cache lines and inline data.
    for (const Sample& sample : curve.between(512, curve.samples.back().bytes)) {
      const double height = step_height(curve, sample);
      if (height <= highest) continue;
      highest = height;
      inference.stepping = &curve;
      inference.step = &sample;
    }
  }
  if (inference.step == nullptr) return;
  const Sample& after = inference.step[0];
  const Sample& before = inference.step[-1];
  const Series& series = inference.stepping->series();
  findings.push_back(
      {"protocol-switch",
       Severity::info,
       fmt::format(
           "Inferred from the numbers: in {}, the time of a message steps from {} at {} to {} at {}, and the "
           "added "
           "time stays, which looks like a switch of protocol between those sizes. A change in the "
           "machine during the sweep can look the same; fabmark run finds the eager limit to the byte.",
           describe(series), format_time(before.time_us), format_size(before.bytes),
           format_time(after.time_us), format_size(after.bytes)),
       {{"basis", "inferred"}, {"bytes", before.bytes}, {"next_bytes", after.bytes}},
       CurveMark{{series}, after.bytes, "protocol switch?"}});
}

}  // namespace

Inference infer_from_log(const Result& result, std::span<const Curve> all, Findings& findings) {
  Inference inference;
  const Sample* const latency = quickest_small(all, [](const Curve& curve) { return curve.is_latency(); });
  if (auto ethernet = infer_ethernet(all, latency)) {
    findings.push_back(*std::move(ethernet));
  } else if (auto slow = infer_from_latency(all)) {
    findings.push_back(*std::move(slow));
  } else if (const std::string sign = sign_of_memory_copy(all, latency);
             !sign.empty() && result.circumstances.ranks.empty()) {
    inference.is_same_node = true;
    findings.push_back(
        {"same-node",
         Severity::warning,
         fmt::format(
             "Inferred from the numbers: {}, and no network is that fast, so this is a memory copy "
             "between ranks on the same host. To measure the network, give each rank of a pair its own "
             "host (srun --ntasks-per-node, Open MPI's --map-by node or Hydra's -ppn).",
             sign),
         {{"basis", "inferred"}}});
  }
  infer_protocol_switch(all, inference, findings);
  return inference;
}

}  // namespace fabmark::curves

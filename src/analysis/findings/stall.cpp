#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/findings.hpp"
#include "model/units.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

using Points = std::vector<const Measurement*>;

// The stalls of several points: median length and frequency, and the sums of the counters.
Stall merge_stalls(const Points& points) {
  Stall total;
  std::vector<double> lengths_us;
  std::vector<double> frequencies;
  for (const Measurement* point : points) {
    const Stall stall = point->stall.value_or({});
    lengths_us.push_back(stall.length_us);
    frequencies.push_back(stall.frequency);
    total.count += stall.count;
    total.off_cpu_us += stall.off_cpu_us;
    total.context_switches += stall.context_switches;
    total.tcp_retransmissions += stall.tcp_retransmissions;
  }
  total.length_us = significant(median(lengths_us));
  total.frequency = significant(median(frequencies));
  return total;
}

Finding make_stall_finding(const Points& points, std::string_view cause, std::string_view subject) {
  const Stall stall = merge_stalls(points);
  const Measurement& worst = *std::ranges::max(points, {}, [](const Measurement* point) {
    return point->time_mean_us.value_or(0) / point->time_us.value_or(1);
  });
  const std::string evidence =
      cause == stall_cause::kMachine
          ? fmt::format(
                "The machine is the cause: ranks were off their CPUs for {}, with {}. The medians hold, "
                "but the means do not; give each rank an idle core.",
                format_time(stall.off_cpu_us),
                counted(static_cast<std::int64_t>(stall.context_switches), "preemption"))
      : cause == stall_cause::kNetwork
          ? fmt::format("The network is the cause: TCP retransmitted {} meanwhile. Look for packet loss.",
                        counted(static_cast<std::int64_t>(stall.tcp_retransmissions), "segment"))
          : "The library or the network is the cause, not the machine: the ranks stayed on their CPUs.";
  Finding finding{
      "stall",
      cause == stall_cause::kMachine ? Severity::info : Severity::warning,
      fmt::format("{} for {} in 1 of {:.0f} operations. The mean of {} is {}, against a median of {}. {}",
                  subject, format_time(stall.length_us), std::max(1.0, 1 / stall.frequency),
                  describe(worst.point), format_time(worst.time_mean_us.value_or(0)),
                  format_time(worst.time_us.value_or(0)), evidence),
      {{"cause", std::string(cause)},
       {"length_us", stall.length_us},
       {"frequency", stall.frequency},
       {"point_count", static_cast<std::uint64_t>(points.size())},
       {"off_cpu_us", significant(stall.off_cpu_us)},
       {"context_switches", stall.context_switches},
       {"tcp_retransmissions", stall.tcp_retransmissions}}};
  return finding;
}

Points select_stalled(const Points& points, std::string_view cause) {
  Points selected;
  std::ranges::copy_if(points, std::back_inserter(selected), [&](const Measurement* point) {
    return point->stall && point->stall->cause == cause && point->stall->frequency > 0;
  });
  return selected;
}

}  // namespace

void find_stalls(const Result& result, Findings& findings) {
  Points measured;
  for (const Points& series : by_series(result)) {
    std::ranges::copy_if(series, std::back_inserter(measured), &Measurement::ok);
    const Points stalled = select_stalled(series, stall_cause::kLibrary);
    if (stalled.empty()) continue;
    const auto [first, last] =
        std::ranges::minmax(stalled, {}, [](auto* point) { return point->point.bytes; });
    const std::string subject =
        first == last ? describe(first->point)
                      : fmt::format("{} from {} to {}", describe(first->point.series),
                                    format_size(first->point.bytes), format_size(last->point.bytes));
    Finding& finding =
        findings.emplace_back(make_stall_finding(stalled, stall_cause::kLibrary, subject + " stalls"));
    finding.details.insert({{"benchmark", first->point.series.benchmark},
                            {"from_bytes", first->point.bytes},
                            {"to_bytes", last->point.bytes}});
  }
  // Packet loss and preemption hit whichever point is running, so each gets one finding for the whole run.
  for (const std::string_view cause : {stall_cause::kNetwork, stall_cause::kMachine}) {
    const Points stalled = select_stalled(measured, cause);
    if (stalled.empty() || merge_stalls(stalled).count < kMinRecurringStallCount) continue;
    // An idle machine interrupts a few points too.
    if (cause == stall_cause::kMachine && 4 * stalled.size() < measured.size()) continue;
    findings.push_back(make_stall_finding(
        stalled, cause,
        fmt::format("{} of {} stalled", stalled.size(), counted(std::ssize(measured), "point"))));
  }
}

}  // namespace fabmark

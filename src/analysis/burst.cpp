#include "analysis/burst.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/findings.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

// A collective that divides its size among the ranks has a bus bandwidth below bytes over time.
double get_message_rate(const Measurement& point) {
  const double rate = static_cast<double>(point.point.bytes) / point.time_us.value_or(HUGE_VAL);
  return std::min(rate, point.bus_bandwidth_mb_s.value_or(rate));
}

}  // namespace

bool exceeds_sustained_rate(const Measurement& point, const Circumstances& run) {
  constexpr double kTolerance = 1.05;
  if (!run.sustained_mb_s || !point.ok() || point.window) return false;
  // Within one of several hosts, messages do not cross the link.
  const bool crosses_link = point.hosts > 1 || run.hosts().size() == 1;
  return crosses_link && point.point.series.ranks > 1 && point.point.series.benchmark != "reduce-local" &&
         get_message_rate(point) > kTolerance * *run.sustained_mb_s;
}

void find_token_bucket(const Result& result, Findings& findings) {
  const Circumstances& run = result.circumstances;
  if (!run.sustained_mb_s) return;
  Finding finding{"token-bucket",
                  Severity::info,
                  fmt::format("A token bucket limits the link to {}, after a burst. The bandwidth benchmarks "
                              "empty it first, and show the sustained rate.",
                              format_bandwidth(*run.sustained_mb_s)),
                  {{"sustained_mb_s", *run.sustained_mb_s}}};
  std::vector<const Measurement*> bursting;
  for (const Measurement& point : result.measurements) {
    if (exceeds_sustained_rate(point, run)) bursting.push_back(&point);
  }
  if (!bursting.empty()) {
    const Measurement& fastest =
        *std::ranges::max(bursting, {}, [](auto* point) { return get_message_rate(*point); });
    finding.severity = Severity::warning;
    finding.message += fmt::format(
        " Single operations fit in the burst, and beat that rate at {}, up to {} for {}. An application that "
        "repeats them without a pause gets only the sustained rate.",
        counted(std::ssize(bursting), "point"), format_bandwidth(get_message_rate(fastest)),
        describe(fastest.point));
    finding.details["point_count"] = static_cast<std::uint64_t>(bursting.size());
  }
  findings.push_back(std::move(finding));
}

}  // namespace fabmark

#include "benchmarks/collectives/overlap.hpp"

#include <algorithm>

#include "model/error.hpp"
#include "model/quantities.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

constexpr std::string_view kTestsPrefix = "tests:";
constexpr int kMostTestCalls = 10'000;

enum OverlapCounter : std::size_t {
  kCommunicatingNs,
  kComputingNs,
  kHiddenShare,
  kStartCallNs,
  kTestCallsNs,
  kWaitCallNs
};

int test_calls_of(std::string_view value) {
  return value.starts_with(kTestsPrefix) ? parse_count(value.substr(kTestsPrefix.size()), 1, kMostTestCalls)
                                         : 0;
}

std::string read_overlap(const std::string& typed) {
  if (typed == "no" || typed == "yes") return typed;
  const int calls = test_calls_of(typed);
  if (calls == 0) throw UsageError("'{}' is none of no, yes and tests:N", typed);
  return fmt::format("{}{}", kTestsPrefix, calls);
}

void add_overlap_figures(std::span<const Counters> visits, Measurement& measurement) {
  const auto median_of = [&](OverlapCounter counter) {
    std::vector<double> values;
    for (const Counters& visit : visits) values.push_back(visit.at(counter));
    return median(values);
  };
  measurement.figures["communication_us"] = median_of(kCommunicatingNs) / kMicrosecond;
  measurement.figures["computing_us"] = median_of(kComputingNs) / kMicrosecond;
  measurement.figures["overlap_percent"] = 100 * std::clamp(median_of(kHiddenShare), 0.0, 1.0);
  if (median_of(kStartCallNs) == 0) return;
  measurement.figures["start_call_us"] = median_of(kStartCallNs) / kMicrosecond;
  measurement.figures["test_calls_us"] = median_of(kTestCallsNs) / kMicrosecond;
  measurement.figures["wait_call_us"] = median_of(kWaitCallNs) / kMicrosecond;
}

}  // namespace

const OwnAxis kOverlapAxis{"overlap",
                           "Compute during a non-blocking or persistent collective: no (the default), yes, "
                           "or tests:N for N test calls",
                           "no", read_overlap};

bool overlaps(const Spec& spec) {
  // A benchmark that is made from a collective may not have the axis.
  return spec.own && spec.own->contains(&kOverlapAxis) && spec.value_of(kOverlapAxis) != kOverlapAxis.usual();
}

std::string overlap_obstacle(const Spec& spec, bool overwrites_input) {
  if (!overlaps(spec)) return "";
  if (spec.mode == Mode::blocking) return "a blocking call cannot overlap; add --mode nonblocking";
  // Nothing is prepared between a trial's two collectives.
  if (overwrites_input) return "overlap needs an input that survives the call; leave out --in-place";
  if (spec.sides.any(is_managed)) return "overlap needs pages that stay in place, which managed ones do not";
  return "";
}

void adjust_for_overlap(Case& one, const Spec& spec) {
  if (!overlaps(spec)) return;
  if (one.point.series.streams > 1) one.skipped = "overlap needs a common start, which streams do not have";
  one.accounting = {};  // the time includes computing, so it gives no bandwidth
  one.slots_per_operation = 2;
  one.add_figures = add_overlap_figures;
}

OverlapTrials::OverlapTrials(const Spec& spec, const Channel& channel)
    : channel_(channel),
      computing_(is_on_device(spec.memory())),
      test_calls_(test_calls_of(spec.value_of(kOverlapAxis))),
      times_calls_apart_(spec.times_calls_apart) {}

double OverlapTrials::slowest_ns(const Gate& gate, Timed own) const {
  static const double clock_cost = clock_cost_ns();
  gate.keep_quiet();
  return std::max(static_cast<double>(channel_.largest(own.end - own.begin)) - clock_cost, 1.0);
}

void OverlapTrials::match_work(double communicating_ns) {
  quickest_ns_ = std::min(communicating_ns, quickest_ns_.value_or(communicating_ns));
  steps_per_piece_ = computing_.steps_for(*quickest_ns_ / (test_calls_ + 1));
}

void OverlapTrials::record(double communicating_ns, double computing_ns, double both_ns) {
  communicating_ns_.push_back(communicating_ns);
  computing_ns_.push_back(computing_ns);
  hidden_shares_.push_back((communicating_ns + computing_ns - both_ns) /
                           std::min(communicating_ns, computing_ns));
}

Counters OverlapTrials::counters() const {
  Counters counters{};
  for (std::size_t call = 0; call < calls_ns_.size(); ++call)
    counters.at(kStartCallNs + call) =
        static_cast<double>(calls_ns_.at(call)) / static_cast<double>(channel_.size() * computing_ns_.size());
  if (!channel_.leads()) return counters;  // the ranks' counters are added up
  counters[kCommunicatingNs] = median(communicating_ns_);
  counters[kComputingNs] = median(computing_ns_);
  counters[kHiddenShare] = median(hidden_shares_);
  return counters;
}

}  // namespace fabmark

#include "measure/stall_detector.hpp"

#include <algorithm>

#include "model/units.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

// An interval is stalled if it takes this many times its baseline, and longer than a timer interrupt adds.
constexpr double kStallFactor = 2.5;
constexpr double kMinStallNs = 50 * kMicrosecond;
// Stalls matter once they raise the mean by this fraction.
constexpr double kMinStalledFraction = 0.15;
constexpr int kRefutingFollowUpCount = 2;
constexpr std::uint64_t kStallsPerFollowUp = 3;

// A tail trial has its own baseline, so that a change of the machine's state between trials is no stall.
double find_tail_baseline_ns(std::span<const TimedInterval> intervals) {
  std::vector<double> times_ns;
  times_ns.reserve(intervals.size());
  for (const TimedInterval& interval : intervals)
    times_ns.push_back(interval.duration_ns / interval.operation_count);
  return quantile(std::move(times_ns), 0.25);
}

}  // namespace

void StallDetector::Totals::add(const Totals& other) {
  operation_count += other.operation_count;
  baseline_ns += other.baseline_ns;
  stalled_ns += other.stalled_ns;
  lengths_ns.append_range(other.lengths_ns);
  interruptions.off_cpu_ns += other.interruptions.off_cpu_ns;
  interruptions.context_switch_count += other.interruptions.context_switch_count;
  interruptions.retransmission_count += other.interruptions.retransmission_count;
}

bool StallDetector::Totals::is_significant() const {
  return !lengths_ns.empty() && stalled_ns >= kMinStalledFraction * baseline_ns;
}

void StallDetector::add_trial(std::span<const TimedInterval> intervals, bool is_tail_trial, double typical_ns,
                              double min_baseline_ns, const Interruptions& interruptions) {
  const bool is_follow_up = is_tail_trial && get_follow_up_count() > 0;
  const double baseline_ns =
      std::max(is_tail_trial ? find_tail_baseline_ns(intervals) : typical_ns, min_baseline_ns);
  Totals trial;
  for (const auto& [duration_ns, operation_count] : intervals) {
    total_ns_ += duration_ns;
    max_ns_ = std::max(max_ns_, duration_ns / operation_count);
    const double expected_ns = baseline_ns * operation_count;
    trial.operation_count += operation_count;
    trial.baseline_ns += expected_ns;
    if (duration_ns < kStallFactor * expected_ns || duration_ns - expected_ns < kMinStallNs) continue;
    trial.stalled_ns += duration_ns - expected_ns;
    trial.lengths_ns.push_back(duration_ns - expected_ns);
  }
  if (!trial.lengths_ns.empty()) trial.interruptions = interruptions;
  all_.add(trial);
  // A trial that the machine disturbed neither confirms nor refutes.
  if (is_follow_up && !trial.is_significant()) ++clean_follow_up_count_;

  if (2 * static_cast<double>(interruptions.off_cpu_ns) >= trial.stalled_ns)
    trial = {.operation_count = trial.operation_count, .baseline_ns = trial.baseline_ns};
  unexplained_.add(trial);
  if (!is_tail_trial) return;
  tails_.add(trial);
  longest_tail_ = std::max<std::uint64_t>(longest_tail_, intervals.size());
  if (trial.is_significant()) ++stalled_tail_count_;
}

bool StallDetector::is_confirmed() const {
  return stalled_tail_count_ >= kMinRecurringStallCount && unexplained_.is_significant();
}

bool StallDetector::is_refuted() const {
  return clean_follow_up_count_ >= kRefutingFollowUpCount || !unexplained_.is_significant();
}

std::uint64_t StallDetector::get_follow_up_count() const {
  const Totals& suspect = tails_.is_significant() ? tails_ : unexplained_;
  if (!suspect.is_significant() || stalled_tail_count_ >= kMinRecurringStallCount || is_refuted()) return 0;
  return kStallsPerFollowUp * suspect.operation_count / suspect.lengths_ns.size();
}

std::optional<Stall> StallDetector::get_stall() const {
  // A retransmission is evidence by itself, however rare the stall.
  const bool has_retransmissions =
      unexplained_.is_significant() &&
      2 * unexplained_.interruptions.retransmission_count >= unexplained_.lengths_ns.size();
  const bool is_due_to_machine = all_.is_significant() && all_.stalled_ns > 2 * unexplained_.stalled_ns;
  if (!is_confirmed() && !has_retransmissions && !is_due_to_machine) return std::nullopt;
  const Totals& totals = is_confirmed() ? tails_ : has_retransmissions ? unexplained_ : all_;
  const std::uint64_t count = totals.lengths_ns.size();
  return Stall{
      .cause = std::string(has_retransmissions ? stall_cause::kNetwork
                           : is_confirmed()    ? stall_cause::kLibrary
                                               : stall_cause::kMachine),
      .count = count,
      .length_us = significant(median(totals.lengths_ns) / kMicrosecond),
      .frequency = significant(static_cast<double>(count) / static_cast<double>(totals.operation_count)),
      .off_cpu_us = significant(static_cast<double>(totals.interruptions.off_cpu_ns) / kMicrosecond),
      .context_switches = totals.interruptions.context_switch_count,
      .tcp_retransmissions = totals.interruptions.retransmission_count};
}

}  // namespace fabmark

#include "measure/tally.hpp"

#include <algorithm>
#include <cmath>

#include "model/units.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

constexpr std::size_t kFewestForTail = 100;
constexpr std::size_t kMaxSinglesPerTrial = 128;

}  // namespace

TrialContext Tally::add_preparation_cost(TrialContext context) const {
  context.preparation_ns = preparation_ns_;
  return context;
}

std::uint64_t Tally::count_pending_tail(const TrialContext& context) const {
  // A follow-up times at least 12 operations, and a stream's tail trial can end early.
  constexpr double kMaxFollowUpOperationNs = 20 * kMillisecond;
  constexpr int kMaxTailTrialCount = 8;
  if (samples_ns_.empty() || case_->is_interpreted || tail_trial_count_ >= kMaxTailTrialCount) return 0;
  const std::uint64_t required_count =
      count_tail_operations(*case_, add_preparation_cost(context), operation_ns_);
  const std::uint64_t follow_up_count =
      operation_ns_ < kMaxFollowUpOperationNs ? stalls_.get_follow_up_count() : 0;
  // The first tail trial may have been planned for a much slower operation.
  const bool is_too_short = tail_trial_count_ < 2 && 2 * stalls_.get_longest_tail() < required_count;
  return is_too_short || follow_up_count > 0 ? std::max(required_count, follow_up_count) : 0;
}

VisitShape Tally::next_visit(const TrialContext& context) const {
  // The first operation makes connections and registers memory, and says nothing about speed.
  if (visits_ == 0) return {.sample = {1, 1}, .apart = true};
  VisitShape shape = peer_.is_owed_visits()
                         ? peer_.next_visit(operation_ns_)
                         : plan_sample_trial(*case_, context, operation_ns_, samples_ns_.size(),
                                             stalls_.has_stalls() && !case_->is_interpreted);
  if (const std::uint64_t count = count_pending_tail(context); count > 0 && !is_counted())
    extend_to_tail_trial(shape, *case_, add_preparation_cost(context), operation_ns_, count);
  shape.resets_rank_totals = samples_ns_.empty();
  shape.uses_network = context.uses_network;
  if (drains_token_bucket(*case_, context)) shape.token_bucket = context.token_bucket;
  return shape;
}

std::optional<VisitShape> Tally::plan_validation(const TrialContext& context, int message_count) const {
  return plan_validation_trial(*case_, context, operation_ns_, message_count);
}

double Tally::record(const VisitShape& shape, const VisitReport& report, const TrialContext& context,
                     Nanoseconds spent, bool started_by_clock) {
  wrong_ = report.wrong;
  validated_count_ += report.validated_count;
  if (shape.is_validation_trial) return 0;
  started_by_clock_ = started_by_clock;
  const auto is_late = [&](const TeamTiming& timing) {
    const double allowed =
        3 * clock_cost_ns_ + 0.01 * static_cast<double>(timing.last_end - timing.first_begin);
    return started_by_clock && static_cast<double>(timing.last_begin - timing.first_begin) > allowed;
  };
  const auto per_operation = [&](double ns, int batch) { return std::max(ns - clock_cost_ns_, 1.0) / batch; };
  const auto whole = [](const TeamTiming& timing) {
    return static_cast<double>(timing.last_end - timing.first_begin);
  };

  // A late start can only add time, so late timings serve where there are no others.
  const auto sample = std::span(report.timings).first(report.timings.size() - shape.singles);
  const bool all_late = std::ranges::all_of(sample, is_late);
  std::vector<double> times;
  std::vector<double> rank_means;
  for (const TeamTiming& timing : sample) {
    if (is_late(timing) && !all_late) continue;
    times.push_back(per_operation(whole(timing), shape.sample.batch));
    rank_means.push_back(per_operation(static_cast<double>(timing.summed_durations) / timing.summed_ranks,
                                       shape.sample.batch));
  }
  const double time = interquartile_mean(times);

  // A visit planned for a much slower operation was too short to count.
  constexpr int kMostTrials = 4;
  const bool is_settled = is_counted() || operation_ns_ < 2 * time || visits_ >= kMostTrials;
  const bool counts = !shape.only_warms_up && (!samples_ns_.empty() || (visits_ > 0 && is_settled));
  if (!counts) peer_.record_warm_up(shape);
  ++visits_;
  operation_ns_ = time;
  if (counts) {
    company_.record(shape, report);
    if (case_->add_figures) counters_.push_back(report.counters);
    rank_means_ns_.push_back(interquartile_mean(rank_means));
    if (case_->as_peer) peer_.record(shape, report, clock_cost_ns_);
    add_sample(time, spent, shape.is_tail_trial);
    if (case_->prepared_each_time) {
      const auto count = static_cast<Nanoseconds>(shape.warm_up.operations() + report.timings.size());
      preparation_ns_ = std::max<Nanoseconds>(0, spent / count - static_cast<Nanoseconds>(time));
    }

    std::vector<TimedInterval> intervals;
    const std::size_t max_single_count = singles_ns_.size() + kMaxSinglesPerTrial;
    for (const TeamTiming& timing : report.timings) {
      const int batch = intervals.size() < sample.size() ? shape.sample.batch : 1;
      double duration_ns = per_operation(whole(timing), 1);
      // The wait for a late rank is not the operation's time, beyond what the operation takes anyway.
      if (is_late(timing)) {
        duration_ns = std::max(per_operation(static_cast<double>(timing.last_end - timing.last_begin), 1),
                               std::min(duration_ns, operation_ns_ * batch));
      }
      if (batch == 1 && (all_late || !is_late(timing)) && singles_ns_.size() < max_single_count)
        singles_ns_.push_back(per_operation(whole(timing), 1));
      intervals.push_back({duration_ns, batch});
      operations_ += batch;
    }
    stalls_.add_trial(intervals, shape.is_tail_trial, operation_ns_, estimate_throttled_ns(*case_, context),
                      report.interruptions);
    if (is_counted()) operation_ns_ = stalls_.get_mean_ns();
    sampling_state_.calls_per_sample =
        operations_ * case_->accounting.window.value_or(1) / samples_ns_.size();
  }
  return static_cast<double>(std::count_if(report.timings.begin(), report.timings.end(), is_late)) /
         static_cast<double>(report.timings.size());
}

void Tally::add_sample(double sample_ns, Nanoseconds cost_ns, bool is_tail_trial) {
  // Of normal samples: the half-width of the median's 95% interval, times the root of their count, over their
  // interquartile range.
  constexpr double kSpreadPerRange = 1.82;
  constexpr double kUnknownSpread = 0.1;
  samples_ns_.push_back(sample_ns);
  operation_ns_ = median(samples_ns_);
  if (is_tail_trial) {
    ++tail_trial_count_;
  } else {
    sample_costs_ns_.push_back(static_cast<double>(cost_ns));
  }

  Pace::Standing& state = sampling_state_;
  state.samples = samples_ns_.size();
  state.sample_cost_ns = median(sample_costs_ns_);
  const double range_ns = quantile(samples_ns_, 0.75) - quantile(samples_ns_, 0.25);
  state.spread = state.samples < 4 ? kUnknownSpread : kSpreadPerRange * range_ns / operation_ns_;
  if (const auto interval = median_interval(samples_ns_)) {
    const double half_width =
        std::max(operation_ns_ - interval->low, interval->high - operation_ns_) / operation_ns_;
    state.precise = half_width <= precision_;
    state.spread = std::max(state.spread, half_width * std::sqrt(static_cast<double>(state.samples)));
  }
}

Measurement Tally::measurement(bool run_complete) const {
  Measurement m{.point = case_->point};
  if (!case_->skipped.empty()) {
    m.status = "skipped: " + case_->skipped;
  } else if (wrong_) {
    m.status = kWrongData;
  } else if (samples_ns_.empty()) {
    m.status = "not measured: the run ended early";
  }
  if (!m.ok()) return m;

  const Accounting& accounting = case_->accounting;
  const auto reported = [&](double ns) { return significant(ns / 1e3 / accounting.time_divisor); };
  const double time_us = reported(operation_ns_);
  m.time_us = time_us;
  m.time_rank_mean_us = reported(median(rank_means_ns_));
  if (const auto interval = median_interval(samples_ns_)) {
    m.time_low_us = reported(interval->low);
    m.time_high_us = reported(interval->high);
  }
  double least = *std::ranges::min_element(samples_ns_);
  for (const double single : singles_ns_) least = std::min(least, single);
  m.time_min_us = reported(least);
  if (singles_ns_.size() >= kFewestForTail) m.time_p99_us = reported(quantile(singles_ns_, 0.99));
  m.time_mean_us = reported(stalls_.get_mean_ns());
  m.time_max_us = std::max(reported(stalls_.get_max_ns()), m.time_p99_us.value_or(0));
  m.stall = stalls_.get_stall();
  m.validated_count = case_->point.bytes > 0 ? validated_count_ : 0;

  if (accounting.bytes > 0) {
    m.bandwidth_mb_s = significant(accounting.bytes / time_us);
    if (accounting.bus_factor)
      m.bus_bandwidth_mb_s = significant(accounting.bytes / time_us * *accounting.bus_factor);
  }
  if (accounting.messages) m.messages_per_s = significant(*accounting.messages / time_us * 1e6);
  m.window = accounting.window;
  m.stopped_by = sampling_state_.precise ? "precision" : run_complete ? "budget" : "interruption";
  m.start = started_by_clock_ ? "clock" : "barrier";
  m.operations = operations_;
  for (const double sample : samples_ns_) m.samples_us.push_back(reported(sample));
  company_.amend(*case_, clock_cost_ns_, m);
  if (case_->as_peer) peer_.amend(m);
  if (case_->add_figures) case_->add_figures(counters_, m);
  for (auto& figure : m.figures) figure.second = significant(figure.second);
  return m;
}

}  // namespace fabmark

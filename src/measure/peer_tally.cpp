#include "measure/peer_tally.hpp"

#include <fmt/format.h>

#include "measure/workspace.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {

std::string rank_figure(std::string_view which, std::size_t group) {
  return fmt::format("{}{}_rank_us", group == 0 ? "" : fmt::format("group_{}_", group), which);
}

std::string percentile_figure(double percent) { return fmt::format("p{:g}_rank_mean_us", percent); }

PeerTally::PeerTally(const Case& one)
    : case_(&one),
      manner_(one.as_peer.value_or(PeerManner{})),
      warm_up_left_(manner_.warm_up),
      iterations_left_(manner_.iterations) {}

VisitShape PeerTally::next_visit(double operation_ns) const {
  // Short enough for the watchdog, and for the timings to fit in memory.
  constexpr double kLongestVisitNs = 0.2 * kSecond;
  const double most_in_a_row = case_->timed_singly ? 1 << 16 : longest_batch(*case_);
  const auto most =
      static_cast<std::uint64_t>(std::clamp(kLongestVisitNs / operation_ns, 1.0, most_in_a_row));
  const auto pass_of = [&](std::uint64_t left) {
    const auto count = static_cast<int>(std::min(left, most));
    return case_->timed_singly || count == 0 ? Pass{count, 1} : Pass{1, count};
  };
  if (warm_up_left_ > most || iterations_left_ == 0)
    return {.sample = pass_of(warm_up_left_), .only_warms_up = true};
  return {.warm_up = pass_of(warm_up_left_), .sample = pass_of(iterations_left_)};
}

void PeerTally::record_warm_up(const VisitShape& shape) {
  warm_up_left_ -= std::min(warm_up_left_, shape.sample.operations());
}

void PeerTally::record(const VisitShape& shape, const VisitReport& report, double clock_cost_ns) {
  const std::uint64_t operations = shape.sample.operations();
  for (const TeamTiming& timing : std::span(report.timings).first(shape.sample.timings)) {
    timed_ns_ += std::max(static_cast<double>(timing.last_end - timing.first_begin) - clock_cost_ns, 1.0);
    if (!manner_.percentiles.empty())
      singles_ns_.push_back(static_cast<double>(timing.summed_durations) / timing.summed_ranks);
  }
  timed_ += operations + shape.singles;
  groups_ = report.ranks;
  warm_up_left_ = 0;
  iterations_left_ -= std::min(iterations_left_, operations);
  if (manner_.longest_s && timed_ns_ > *manner_.longest_s * kSecond) iterations_left_ = 0;
}

void PeerTally::amend(Measurement& m) const {
  const double per_us = 1e3 * case_->accounting.time_divisor;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const RankTimes& times = groups_[group];
    m.figures[rank_figure("fastest", group)] = times.fastest_ns / per_us;
    m.figures[rank_figure("slowest", group)] = times.slowest_ns / per_us;
    m.figures[rank_figure("mean", group)] = times.summed_ns / times.ranks / per_us;
  }
  for (const double percent : manner_.percentiles)
    m.figures[percentile_figure(percent)] = quantile(singles_ns_, percent / 100) / per_us;
  if (manner_.iterations > 0) m.stopped_by = is_owed_visits() ? "interruption" : "count";
  m.operations = timed_;
}

}  // namespace fabmark

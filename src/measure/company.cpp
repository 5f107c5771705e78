#include "measure/company.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/units.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

// The victim's timings are spread over this many of the load's operations, so that they meet every phase.
constexpr int kLoadOperationsSpanned = 3;

// Puts each group's timings in its own stretch, and brings them all to the leader.
std::vector<TeamTiming> collect(const Case& one, std::span<const Timed> own, std::size_t each,
                                std::size_t groups, const GroupSeat& seat, const Gate& gate) {
  std::vector<TeamTiming> all(each * groups);
  for (std::size_t i = 0; i < own.size(); ++i)
    all[seat.index * each + i] = TeamTiming::of(own[i], gate.clock(), one.in_rank_mean);
  seat.team.reduce(std::span(all), TeamTiming::merge);
  // With no barrier before it, an operation starts when the last rank turns to it.
  for (TeamTiming& timing : all)
    timing.first_begin =
        one.timed_singly && one.company == Company::streams ? timing.first_begin : timing.last_begin;
  return all;
}

double rate_of(std::span<const TeamTiming> timings, Nanoseconds start, int batch) {
  return static_cast<double>(timings.size()) * batch /
         static_cast<double>(std::max<Nanoseconds>(timings.back().last_end - start, 1));
}

void run_load(const GroupSeat& seat, Gate& gate, Workspace& workspace) {
  Timed timed{};
  workspace.time(gate, 1, std::span(&timed, 1));
  Nanoseconds duration = seat.group.largest(timed.end - timed.begin);
  if (seat.group.leads()) seat.team.send(std::span(&duration, 1), 0);
  do {
    workspace.time(gate, 1, std::span(&timed, 1));
  } while (seat.group.largest(seat.group.leads() && seat.team.has_message_from(0) ? 1 : 0) == 0);
  if (seat.group.leads()) seat.team.receive(std::span(&duration, 1), 0);
}

void run_victim(const GroupSeat& seat, Gate& gate, Workspace& workspace, std::span<Timed> timed) {
  const int first_of_load = seat.sizes.front();
  Nanoseconds duration = 0;
  if (seat.group.leads()) seat.team.receive(std::span(&duration, 1), first_of_load);
  gate.set_timing({.runs_free = true, .pause = kLoadOperationsSpanned * duration / std::ssize(timed)});
  workspace.time(gate, 1, timed);
  seat.group.largest(0);
  if (seat.group.leads()) seat.team.send(std::span(&duration, 1), first_of_load);
}

}  // namespace

VisitReport visit_in_company(const Case& one, const VisitShape& shape, Nanoseconds lead,
                             const GroupSeat& seat, Gate& gate, Workspace& workspace) {
  const bool are_streams = one.company == Company::streams;
  const Gate::Timing free{.runs_free = true,
                          .among = are_streams && one.timed_singly ? &seat.group : nullptr};
  std::vector<Timed> warm_up(are_streams || seat.index == 0 ? shape.warm_up.timings : 0);
  std::vector<Timed> solo(seat.index == 0 ? shape.solo_timings : 0);
  std::vector<Timed> timed(are_streams || seat.index == 0 ? shape.sample.timings : 0);

  gate.set_timing(free);
  workspace.time(gate, shape.warm_up.batch, warm_up);
  const auto start_together = [&] {
    gate.set_timing({.lead = lead, .token_bucket = shape.token_bucket, .is_source = workspace.has_input()});
    gate.open();
    gate.set_timing(free);
  };
  if (shape.solo_timings > 0) start_together();
  workspace.time(gate, shape.sample.batch, solo);
  start_together();
  if (are_streams) {
    workspace.time(gate, shape.sample.batch, timed);
  } else {
    seat.index == 0 ? run_victim(seat, gate, workspace, timed) : run_load(seat, gate, workspace);
  }
  seat.team.largest(0);

  VisitReport report{.solo = collect(one, solo, shape.solo_timings, 1, seat, gate)};
  std::vector<TeamTiming> all =
      collect(one, timed, shape.sample.timings, are_streams ? seat.sizes.size() : 1, seat, gate);
  if (!are_streams)
    report.timings = std::move(all);
  else if (seat.team.leads())
    judge_streams(all, seat.sizes.size(), shape.sample.batch, report);
  return report;
}

void judge_streams(std::span<const TeamTiming> timings, std::size_t streams, int batch, VisitReport& report) {
  const std::size_t each = timings.size() / streams;
  Nanoseconds start = timings.front().first_begin;
  Nanoseconds first_finish = timings.back().last_end;
  for (std::size_t stream = 0; stream < streams; ++stream) {
    start = std::min(start, timings[stream * each].first_begin);
    first_finish = std::min(first_finish, timings[(stream + 1) * each - 1].last_end);
  }
  double max_mean_ns = -1;
  for (std::size_t stream = 0; stream < streams; ++stream) {
    const auto own = timings.subspan(stream * each, each);
    const auto done = own.first(std::ranges::count_if(
        own, [&](const TeamTiming& timing) { return timing.last_end <= first_finish; }));
    // An operation that is still running at that time may be the one that stalls.
    const auto started = own.first(std::min(done.size() + 1, each));
    double total_ns = 0;
    for (const TeamTiming& timing : started)
      total_ns += static_cast<double>(timing.last_end - timing.first_begin);
    if (const double mean_ns = total_ns / static_cast<double>(started.size()); mean_ns > max_mean_ns) {
      max_mean_ns = mean_ns;
      report.timings.assign_range(started);
    }
    double rate = done.empty() ? HUGE_VAL : rate_of(done, start, batch);
    if (done.size() < each) {
      // A stream that began well may have starved since. Its unfinished operation counts by time at most.
      const Nanoseconds from = done.empty() ? start : done.back().last_end;
      const double share =
          static_cast<double>(first_finish - from) / static_cast<double>(own[done.size()].last_end - from);
      rate = std::min(rate, (static_cast<double>(done.size()) + share) * batch /
                                static_cast<double>(std::max<Nanoseconds>(first_finish - start, 1)));
    }
    report.stream_rates.push_back(rate);
  }
}

void CompanyTally::record(const VisitShape& shape, const VisitReport& report) {
  if (!report.stream_rates.empty()) rates_.push_back(report.stream_rates);
  if (report.solo.empty()) return;
  solo_rates_.push_back(rate_of(report.solo, report.solo.front().first_begin, shape.sample.batch));
  for (const TeamTiming& timing : report.solo)
    solo_ns_.push_back(static_cast<double>(timing.last_end - timing.first_begin));
}

void CompanyTally::amend(const Case& one, double clock_cost_ns, Measurement& m) const {
  if (one.point.series.streams > 1) return amend_streams(one, m);
  if (solo_ns_.empty() || !m.time_us) return;
  const auto quiet_us = [&](double share) {
    return std::max(quantile(solo_ns_, share) - clock_cost_ns, 1.0) / 1e3 / one.accounting.time_divisor;
  };
  m.figures["quiet_us"] = quiet_us(0.5);
  m.figures["impact"] = *m.time_us / quiet_us(0.5);
  if (!m.time_p99_us) return;
  m.figures["quiet_p99_us"] = quiet_us(0.99);
  m.figures["p99_impact"] = *m.time_p99_us / quiet_us(0.99);
}

void CompanyTally::amend_streams(const Case& one, Measurement& m) const {
  // In step, every stream takes the time of the slowest.
  double scale = one.point.series.streams;
  if (!rates_.empty()) {
    std::vector<double> totals;
    std::vector<std::vector<double>> by_stream(rates_.front().size());
    for (const std::vector<double>& visit : rates_) {
      totals.push_back(std::accumulate(visit.begin(), visit.end(), 0.0));
      for (std::size_t i = 0; i < visit.size(); ++i) by_stream[i].push_back(visit[i] / totals.back());
    }
    const double total = median(totals);
    std::vector<double> shares(by_stream.size());
    std::ranges::transform(by_stream, shares.begin(), interquartile_mean);
    const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
    m.figures["fairness"] = sum * sum / static_cast<double>(shares.size()) /
                            std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
    if (!solo_rates_.empty()) m.figures["of_one_alone_percent"] = 100 * total / median(solo_rates_);

    const double per_us = 1e3 * total * one.accounting.time_divisor;
    scale = per_us * m.time_us.value_or(0);
    const auto list = [&](const std::string& name, double share) {
      const double rate = per_us * share / sum;
      if (one.accounting.bytes > 0)
        m.figures[name + "_mb_s"] = one.accounting.bytes * rate;
      else if (rate > 0)
        m.figures[name + "_us"] = 1 / rate;
    };
    for (std::size_t i = 0; i < shares.size(); ++i)
      list(fmt::format("stream_{:0{}}", i + 1, fmt::formatted_size("{}", shares.size())), shares[i]);
  }
  for (std::optional<double>* rate : {&m.bandwidth_mb_s, &m.bus_bandwidth_mb_s, &m.messages_per_s}) {
    if (*rate) *rate = significant(rate->value_or(0) * scale);
  }
}

}  // namespace fabmark

#include "measure/worker.hpp"

#include <algorithm>
#include <climits>
#include <thread>

#include "measure/clock_gaps.hpp"
#include "measure/company.hpp"

namespace fabmark {
namespace {

// Ranks outside the team hear from rank 0 this often, so that they can tell when it has stopped.
constexpr Nanoseconds kCallRenewal = kSecond;
constexpr int kLastToSpeak = INT_MAX;
constexpr int kLongReduction = 4096;
constexpr Nanoseconds kCoreRecovery = kMillisecond;

// What a trial leaves on each rank besides its timings.
struct RankOutcome {
  std::optional<WrongData> wrong;
  Interruptions interruptions;

  static void merge(RankOutcome& total, const RankOutcome& other) {
    if (!total.wrong) total.wrong = other.wrong;
    Interruptions::merge(total.interruptions, other.interruptions);
  }
};

}  // namespace

Worker::Worker(const World& world, const Placement& placement, const Plan& plan, Watchdog& watchdog)
    : plan_(&plan),
      watchdog_(watchdog),
      rank_(world.rank()),
      everyone_(world.everyone(Waiting::nap)),
      reference_(world, placement) {
  for (const Case& one : plan.cases) {
    const auto needs = memory_needs(one);
    for (const Memory memory : kMemories)
      buffer_bytes_[memory] = std::max(buffer_bytes_[memory], needs[memory]);
  }
  world.agree([&] {
    for (const Memory memory : kMemories) {
      if (buffer_bytes_[memory] > 0) buffers_[memory] = allocate_buffer(memory, buffer_bytes_[memory]);
    }
  });

  std::byte* const staging = buffers_[Memory::staging] ? buffers_[Memory::staging]->address() : nullptr;
  for (const std::vector<int>& members : plan.teams) {
    const auto split = plan.group_sizes.find(teams_.size());
    Team& team = teams_.emplace_back(
        Team{.group_sizes = split != plan.group_sizes.end() ? split->second
                                                            : std::vector{static_cast<int>(members.size())}});
    const auto place = std::ranges::find(members, rank_);
    std::vector<int> group;
    for (auto first = members.begin(); place != members.end(); first += team.group_sizes[team.group++]) {
      group.assign(first, first + team.group_sizes[team.group]);
      if (place - first < std::ssize(group)) break;
    }
    team.comm = communicator_of(group);
    if (group.empty()) continue;
    const Waiting waiting = placement.sharing_cores(members).empty() ? Waiting::spin : Waiting::yield;
    team.channel = world.channel(members, waiting);
    // On one host, each half of the team sends to the other.
    team.ranks_per_host = std::max(1, team.channel->size() / std::max(2, placement.count_hosts(members)));
    team.gate.emplace(*team.channel);
    team.group_channel = world.channel(group, waiting);
    team.venue.emplace(team.comm.get(),
                       GroupSeat{*team.channel, *team.group_channel, team.group, team.group_sizes}, staging);
  }
}

void Worker::follow() {
  while ((called_ = everyone_.broadcast_one(called_))) {
    if (team().channel) {
      serve_team();
    } else {
      watchdog_.beat("while other ranks measured", kLastToSpeak);
    }
  }
}

void Worker::take_on(Plan& plan) {
  plan_ = &plan;
  std::vector<int> too_large;
  for (const Case& one : plan.cases) {
    const auto needs = memory_needs(one);
    too_large.push_back(
        std::ranges::any_of(kMemories, [&](Memory memory) { return needs[memory] > buffer_bytes_[memory]; }));
  }
  everyone_.reduce(std::span(too_large), [](int& into, int other) { into |= other; });
  everyone_.broadcast(std::span(too_large));
  for (std::size_t i = 0; i < too_large.size(); ++i) {
    if (too_large[i] != 0) plan.cases[i].skipped = "it does not fit the run's buffers";
  }
}

void Worker::serve_team() {
  while (true) {
    const Order order = team().channel->broadcast_one(Order{});
    switch (order.task) {
      case Task::rest:
        return;
      case Task::measure_agreement:
        measure_agreement();
        break;
      case Task::synchronise_clocks:
        synchronise_clocks();
        break;
      case Task::recover_cores:
        recover_cores();
        break;
      case Task::detect_token_bucket:
        detect_token_bucket();
        break;
      case Task::probe_machine:
        probe_machine();
        break;
      case Task::visit:
        visit(order.case_index, order.shape, order.lead, order.random);
        break;
    }
  }
}

void Worker::announce(const Order& order) {
  if (rank_ == 0 && called_) team().channel->broadcast_one(order);
}

void Worker::call_team(std::size_t team) {
  if (called_ == team && now() - called_at_ < kCallRenewal) return;
  called_at_ = now();
  announce({Task::rest});
  called_ = everyone_.broadcast_one(std::optional(team));
}

void Worker::dismiss() {
  announce({Task::rest});
  called_ = everyone_.broadcast_one(std::optional<std::size_t>());
}

Nanoseconds Worker::measure_agreement() {
  announce({Task::measure_agreement});
  return agreement_time(*team().channel);
}

void Worker::synchronise_clocks() {
  announce({Task::synchronise_clocks});
  team().gate->synchronise_clocks();
}

// A Skylake core is slow for 0.7 ms after a long reduction with AVX-512, but after a tiny one it stays slow
// until the next long one.
void Worker::recover_cores() {
  announce({Task::recover_cores});
  const std::vector<float> terms(kLongReduction);
  std::vector<float> sums(kLongReduction);
  PMPI_Reduce_local(terms.data(), sums.data(), kLongReduction, MPI_FLOAT, MPI_SUM);
  for (const Nanoseconds end = now() + kCoreRecovery; now() < end;) {
    if (!team_uses_clock()) std::this_thread::yield();
  }
}

std::optional<TokenBucket> Worker::detect_token_bucket() {
  watchdog_.beat("while probing for a token bucket", team().channel->rank());
  announce({Task::detect_token_bucket});
  return fabmark::detect_token_bucket(*team().channel, team().ranks_per_host);
}

ReferenceSample Worker::probe_machine() {
  announce({Task::probe_machine});
  // Among ranks that share cores, a round trip would time the scheduler.
  return reference_.sample(team_uses_clock() ? plan_->teams[*called_] : std::span<const int>());
}

VisitReport Worker::visit(std::size_t case_index, const VisitShape& shape, Nanoseconds lead,
                          std::uint64_t random) {
  const Case& one = plan_->cases[case_index];
  watchdog_.beat(&one.point, team().channel->rank());
  announce({Task::visit, case_index, shape, lead, random});

  const std::unique_ptr<Operation> operation = one.make_operation(*team().venue);
  Workspace workspace(one, *operation, buffers_, shape.apart, random >> 32, random & 0xFFFFFFFF);
  const Channel& channel = *team().channel;

  interruption_meter_.start();
  VisitReport report = one.company == Company::none || shape.apart
                           ? time_in_step(one, shape, lead, workspace)
                           : visit_in_company(one, shape, lead, team().venue->seat, *team().gate, workspace);
  RankOutcome outcome{.interruptions = interruption_meter_.stop(shape.uses_network)};
  // Only the single operations: the batch before them is longer anyway.
  if (Nanoseconds& off_cpu_ns = outcome.interruptions.off_cpu_ns; shape.is_tail_trial) {
    const std::span timings(report.timings);
    off_cpu_ns = std::max(off_cpu_ns,
                          estimate_unaccounted_ns(shape.singles > 0 ? timings.last(shape.singles) : timings));
  }
  report.counters = operation->counters();
  if (const auto mismatch = workspace.finish()) outcome.wrong = WrongData{rank_, *mismatch};
  if (one.add_figures)
    channel.reduce(std::span<double>(report.counters), [](double& into, double other) { into += other; });
  channel.reduce(std::span(&outcome, 1), RankOutcome::merge);
  report.wrong = outcome.wrong;
  report.interruptions = outcome.interruptions;
  report.validated_count = workspace.get_validated_count();
  return report;
}

VisitReport Worker::time_in_step(const Case& one, const VisitShape& shape, Nanoseconds lead,
                                 Workspace& workspace) {
  Gate& gate = *team().gate;
  std::vector<Timed> warm_up(shape.warm_up.timings);
  std::vector<Timed> timed(shape.sample.timings + shape.singles);
  Gate::Timing timing{.lead = lead,
                      .hush = shape.hush,
                      .barrier = one.after_barrier ? std::optional(team().comm.get()) : std::nullopt,
                      // Untimed collectives need no common start.
                      .runs_free = shape.is_validation_trial && one.is_collective};
  gate.set_timing(timing);
  workspace.time(gate, shape.warm_up.batch, warm_up);
  if (shape.token_bucket) {
    timing.token_bucket = shape.token_bucket;
    timing.is_source = workspace.has_input();
    gate.set_timing(timing);
  }
  workspace.time(gate, shape.sample.batch, std::span(timed).first(shape.sample.timings));
  workspace.time(gate, 1, std::span(timed).last(shape.singles));
  if (Timed unused{}; shape.recheck) {
    workspace.expire();
    workspace.time(gate, 1, std::span(&unused, 1));
  }

  VisitReport report;
  for (const Timed& own : timed)
    report.timings.push_back(TeamTiming::of(own, gate.clock(), one.in_rank_mean));
  // No rank speaks, or starts on the check, before the last has stopped its clock.
  team().channel->largest(0);
  team().channel->reduce(std::span(report.timings), TeamTiming::merge);
  if (one.as_peer && !timed.empty()) report.ranks = reduce_rank_times(one, shape, timed);
  return report;
}

// As in OMB and IMB, a rank's time is the mean of all its timed operations, clock reads included.
std::vector<RankTimes> Worker::reduce_rank_times(const Case& bench_case, const VisitShape& shape,
                                                 std::span<const Timed> timed) {
  RankTotal& total = rank_totals_[&bench_case];
  if (shape.resets_rank_totals) total = {};
  for (const Timed& interval : timed) total.duration_ns += interval.end - interval.begin;
  total.operation_count += shape.sample.operations() + shape.singles;
  const double mean_ns = static_cast<double>(total.duration_ns) / static_cast<double>(total.operation_count);
  std::vector<RankTimes> groups(team().group_sizes.size());
  if (bench_case.in_rank_mean) groups[team().group] = {mean_ns, mean_ns, mean_ns, 1};
  team().channel->reduce(std::span(groups), RankTimes::merge);
  return groups;
}

}  // namespace fabmark

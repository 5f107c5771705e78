#include "measure/leader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <tuple>

#include "analysis/layer_cost.hpp"
#include "model/failure.hpp"
#include "model/path_words.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

constexpr Nanoseconds kClockRenewal = 20 * kMillisecond;
constexpr Nanoseconds kShortestProbeGap = 10 * kMillisecond;
// The first plan has already seen the effect, so this only has to see it again.
constexpr int kSecondLookRounds = 5;

// A library may reduce with wide vectors, which slow an Intel core. So points are visited by rising vector
// load, and the cores recover wherever it falls.
std::uint64_t vector_load(const Case& one) { return one.reduces ? one.point.bytes : 0; }

// The first round finds each operation's speed and the second has the tail trials. Each point's validation
// trial is in one of this many that follow.
constexpr int kValidationRoundCount = 6;

}  // namespace

Leader::Leader(Worker& worker, const Plan& plan, const Placement& placement, Pace pace, Result blank)
    : worker_(worker), plan_(plan), pace_(pace), result_(std::move(blank)) {
  random_.seed(result_.method.value_or(Method{}).seed);
  const bool has_local_tcp = std::ranges::any_of(result_.circumstances.paths, [](const Path& path) {
    return !path.across_hosts && path.transport == transport::kTcp;
  });
  for (const std::vector<int>& members : plan.teams) {
    const int host_count = placement.count_hosts(members);
    teams_.push_back(
        {.hosts = host_count, .uses_network = members.size() > 1 && (host_count > 1 || has_local_tcp)});
  }
  validation_quotas_ = assign_validation_quotas(plan);
  tallies_ = tallies_for(plan);
}

std::vector<Tally> Leader::tallies_for(const Plan& plan) const {
  const double precision = result_.method.value_or(Method{}).precision;
  std::vector<Tally> tallies;
  tallies.reserve(plan.cases.size());
  for (const Case& one : plan.cases) tallies.emplace_back(one, precision, clock_cost_ns());
  return tallies;
}

void Leader::run(const std::function<void()>& after_visit) {
  // Rounds past the last one only finish the tail trials that are pending.
  for (int round = 0;; ++round) {
    const std::vector<RoundEntry> entries = plan_round(round);
    if (entries.empty() && round > pace_.rounds()) break;
    for (std::size_t position = 0; position < entries.size(); ++position) {
      const auto& [index, takes_sample, validation] = entries[position];
      if (takes_sample) take_sample(plan_, index, tallies_[index]);
      if (validation && tallies_[index].can_go_on()) {
        prepare_cores(plan_.cases[index]);
        visit(plan_.cases[index], index, tallies_[index], validation);
      }
      // The first rounds, with their longer trials, are about a third of a run.
      const double rounds_done =
          round + static_cast<double>(position + 1) / static_cast<double>(entries.size());
      share_done_ = std::min(1.0, 0.3 * std::min(1.0, rounds_done / 2) + 0.7 * rounds_done / pace_.rounds());
      after_visit();
    }
    // The first round makes windows and communicators, for which the library reduces too.
    if (round == 0) recovered_team_.reset();
    const Standing reached = standing();
    if (reached.sure == reached.points && round > 1 + kValidationRoundCount) break;
  }
  worker_.dismiss();
  const std::scoped_lock lock(mutex_);
  result_.complete = true;
}

void Leader::take_second_look(const Plan& finer) {
  std::vector<Tally> tallies = tallies_for(finer);
  std::vector<std::size_t> order(tallies.size());
  std::ranges::iota(order, 0);
  for (int round = 0; round < kSecondLookRounds; ++round) {
    std::shuffle(order.begin(), order.end(), random_);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
      return std::pair(finer.cases[i].team, vector_load(finer.cases[i]));
    });
    for (const std::size_t i : order) {
      if (tallies[i].can_go_on()) take_sample(finer, i, tallies[i]);
    }
  }
  worker_.dismiss();
  const std::scoped_lock lock(mutex_);
  result_.finer_measurements = measurements_of(finer, tallies);
}

Nanoseconds Leader::cost_of_second_look(std::size_t index) const {
  // One more visit finds the operation's speed.
  return (kSecondLookRounds + 1) *
         static_cast<Nanoseconds>(tallies_[index].get_sampling_state().sample_cost_ns);
}

Leader::Standing Leader::standing() const {
  Standing standing{share_done_, 0, 0};
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    const Tally& tally = tallies_[index];
    if (!tally.can_go_on()) continue;
    ++standing.points;
    if (pace_.is_sure(tally.get_sampling_state()) &&
        !tally.is_tail_trial_pending(make_trial_context(plan_.cases[index])))
      ++standing.sure;
  }
  return standing;
}

TrialContext Leader::make_trial_context(const Case& bench_case) const {
  const TeamState& team = teams_[bench_case.team];
  return {.trial_ns = pace_.visit_time(),
          .budget_ns = pace_.budget(),
          .gate_ns = starts_by_clock(bench_case) ? team.lead : team.agreement_time,
          .uses_network = team.uses_network,
          .token_bucket = team.token_bucket};
}

bool Leader::starts_by_clock(const Case& bench_case) const {
  const TeamState& team = teams_[bench_case.team];
  const bool is_drained = drains_token_bucket(bench_case, {.token_bucket = team.token_bucket});
  return team.uses_clock && !bench_case.after_barrier && bench_case.company == Company::none && !is_drained;
}

std::vector<Leader::RoundEntry> Leader::plan_round(int round) {
  std::vector<std::size_t> active;
  std::vector<Pace::Standing> states;
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    if (!tallies_[index].can_go_on()) continue;
    active.push_back(index);
    states.push_back(tallies_[index].get_sampling_state());
  }
  const std::vector<double> targets =
      round > 0 ? pace_.allocate_samples(states) : std::vector(states.size(), 1.0);
  std::vector<RoundEntry> due;
  for (const auto& [index, state, target] : std::views::zip(active, states, targets)) {
    const TrialContext context = make_trial_context(plan_.cases[index]);
    RoundEntry entry{index, tallies_[index].is_tail_trial_pending(context) ||
                                (round <= pace_.rounds() && pace_.is_due(state, target, round))};
    if (std::cmp_equal(round, 2 + index % kValidationRoundCount))
      entry.validation = tallies_[index].plan_validation(context, validation_quotas_[index]);
    if (entry.takes_sample || entry.validation) due.push_back(entry);
  }
  std::shuffle(due.begin(), due.end(), random_);

  // Waking ranks takes time, so each team has one turn a round. The first round goes from small to large, so
  // that a library that fails at some size leaves figures for the sizes below it.
  std::vector<std::size_t> turn_of(teams_.size());
  std::ranges::iota(turn_of, 0);
  std::shuffle(turn_of.begin(), turn_of.end(), random_);
  const auto key = [&](const RoundEntry& entry) {
    const Case& one = plan_.cases[entry.index];
    return std::tuple(turn_of[one.team], round == 0 ? one.point.bytes : 0, vector_load(one));
  };
  std::ranges::stable_sort(due, {}, key);
  return due;
}

void Leader::ready_team(std::size_t team) {
  TeamState& state = teams_[team];
  worker_.call_team(team);
  if (state.agreement_time == 0) {
    state.agreement_time = std::max<Nanoseconds>(1, worker_.measure_agreement());
    state.lead = 3 * state.agreement_time;
    state.uses_clock = worker_.team_uses_clock();
  }
  if (now() - state.synchronised_at > kClockRenewal) {
    worker_.synchronise_clocks();
    state.synchronised_at = now();
  }
  // The gap grows with the run, so that a long one stores a few hundred samples.
  if (now() - probed_at_ > std::max(kShortestProbeGap, (now() - started_at_) / 50)) {
    ReferenceSample sample = worker_.probe_machine();
    probed_at_ = now();
    sample.at_s = significant(static_cast<double>(probed_at_ - started_at_) / kSecond);
    sample.copy_mb_s = significant(sample.copy_mb_s);
    if (sample.cache_line_ns) sample.cache_line_ns = significant(*sample.cache_line_ns);
    const std::scoped_lock lock(mutex_);
    result_.circumstances.reference.push_back(sample);
  }
}

void Leader::prepare_cores(const Case& bench_case) {
  if (recovered_team_ != bench_case.team || vector_load(bench_case) < last_vector_load_) {
    worker_.call_team(bench_case.team);
    worker_.recover_cores();
    recovered_team_ = bench_case.team;
  }
  last_vector_load_ = vector_load(bench_case);
}

void Leader::detect_token_bucket(const Case& bench_case) {
  TeamState& team = teams_[bench_case.team];
  if (!team.uses_network || bench_case.point.bytes == 0 || std::exchange(team.is_bucket_probed, true)) return;
  ready_team(bench_case.team);
  team.token_bucket = worker_.detect_token_bucket();
  if (!team.token_bucket || team.token_bucket->sustained_mb_s == 0) return;
  const std::scoped_lock lock(mutex_);
  std::optional<double>& rate = result_.circumstances.sustained_mb_s;
  rate = std::max(rate.value_or(0), significant(team.token_bucket->sustained_mb_s));
}

void Leader::take_sample(const Plan& plan, std::size_t index, Tally& tally) {
  const Case& one = plan.cases[index];
  detect_token_bucket(one);
  prepare_cores(one);
  do {
    visit(one, index, tally);
  } while (tally.is_owed_a_visit());
}

void Leader::visit(const Case& one, std::size_t index, Tally& tally,
                   const std::optional<VisitShape>& planned_shape) {
  ready_team(one.team);
  TeamState& team = teams_[one.team];
  const bool by_clock = starts_by_clock(one);
  const TrialContext context = make_trial_context(one);
  const VisitShape shape = planned_shape ? *planned_shape : tally.next_visit(context);

  const Nanoseconds start = now();
  wait_for_tokens(estimate_refill_ns(one, context, shape));
  const VisitReport report = worker_.visit(index, shape, team.lead, random_());
  const std::scoped_lock lock(mutex_);
  const double late_share = tally.record(shape, report, context, now() - start, by_clock);
  if (const auto& wrong = report.wrong) {
    const std::string& host = result_.circumstances.ranks.at(wrong->rank).host;
    add_failure(result_, make_failure(describe(*wrong, describe(one.point)), host, wrong->rank, &one.point));
  }

  if (!by_clock || shape.is_validation_trial) return;

  // The lead settles where about one start in twenty is late.
  const double lead = static_cast<double>(team.lead) * (1 + 0.4 * (late_share - 0.05));
  team.lead = std::clamp(static_cast<Nanoseconds>(lead), 100 + team.agreement_time / 4,
                         20 * team.agreement_time + 10 * kMicrosecond);
}

void Leader::set_paths(std::vector<Path> paths) {
  const std::scoped_lock lock(mutex_);
  result_.circumstances.paths = std::move(paths);
}

std::vector<Measurement> Leader::measurements_of(const Plan& plan, const std::vector<Tally>& tallies) const {
  std::vector<Measurement> measurements;
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    measurements.push_back(tallies[i].measurement(result_.complete));
    measurements.back().hosts = teams_[plan.cases[i].team].hosts;
  }
  return measurements;
}

Result Leader::result() const {
  const std::scoped_lock lock(mutex_);
  Result result = result_;
  result.duration_s = significant(static_cast<double>(now() - started_at_) / kSecond);
  result.measurements = measurements_of(plan_, tallies_);
  add_layer_costs(result.measurements);
  return result;
}

}  // namespace fabmark

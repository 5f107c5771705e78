#include "measure/trial_planner.hpp"

#include <algorithm>
#include <cmath>

#include "measure/workspace.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

// Beyond this, what the previous point left in the caches no longer shows.
constexpr double kLongOperationNs = 5 * kMillisecond;
constexpr int kUsesToSettle = 3;
constexpr int kMaxSingleCount = 64;
// Consecutive operations that are sure to meet a stall with a period of 10 calls, and of 100.
constexpr int kMinTailCount = 12;
constexpr int kFullTailCount = 110;

int count_within(double duration, double each, int least, int most) {
  return static_cast<int>(std::clamp<double>(std::round(duration / each), least, most));
}

// Buffers that were just written take three uses to settle in the caches. After one, a message of 1 MiB takes
// up to 30% too long.
Pass plan_warm_up(const Case& bench_case, double operation_ns, int batch) {
  const int uses_in_batch = batch * bench_case.accounting.window.value_or(1);
  const int required_count = (kUsesToSettle + uses_in_batch - 1) / uses_in_batch;
  return {static_cast<int>(std::min<double>(required_count, kLongOperationNs / operation_ns)), batch};
}

// The cost of timing one operation by itself.
double estimate_single_ns(const Case& bench_case, const TrialContext& context, double operation_ns) {
  const Nanoseconds drain_ns =
      drains_token_bucket(bench_case, context) ? 2 * context.token_bucket.value_or({}).round_ns : 0;
  return operation_ns + static_cast<double>(context.gate_ns + context.preparation_ns + drain_ns);
}

double get_trial_ns(const Case& bench_case, const TrialContext& context, double operation_ns) {
  // The tokens that arrive between the drain and the start are then worth 1% of the trial or less.
  constexpr double kMinDrainedTrialNs = 6 * kMillisecond;
  const double interpreter_ns = std::clamp(40 * operation_ns, 2.0 * kMillisecond, 10.0 * kMillisecond);
  return std::max({static_cast<double>(context.trial_ns), bench_case.is_interpreted ? interpreter_ns : 0,
                   drains_token_bucket(bench_case, context) ? kMinDrainedTrialNs : 0});
}

}  // namespace

double estimate_throttled_ns(const Case& bench_case, const TrialContext& context) {
  if (!context.token_bucket) return 0;
  constexpr double kHeaderBytes = 250;  // of a packet, and of the control messages before it
  const int message_count = bench_case.slots_per_operation * (bench_case.point.series.ranks.value_or(2) - 1);
  return (static_cast<double>(bench_case.point.bytes) + kHeaderBytes) * message_count *
         static_cast<double>(context.token_bucket->round_ns) / context.token_bucket->chunk_bytes;
}

Nanoseconds estimate_refill_ns(const Case& bench_case, const TrialContext& context, const VisitShape& shape) {
  if (!context.token_bucket || shape.token_bucket || shape.is_validation_trial) return 0;
  const auto operation_count =
      static_cast<double>(shape.warm_up.operations() + shape.sample.operations() + shape.singles);
  return std::min(context.token_bucket->refill_ns,
                  static_cast<Nanoseconds>(operation_count * estimate_throttled_ns(bench_case, context)));
}

VisitShape plan_sample_trial(const Case& bench_case, const TrialContext& context, double operation_ns,
                             std::size_t sample_count, bool is_stalling) {
  const double trial_ns = get_trial_ns(bench_case, context, operation_ns);
  const double single_ns = estimate_single_ns(bench_case, context, operation_ns);
  const int max_batch = is_stalling ? 1 : longest_batch(bench_case);
  // A restarted request that moves nothing would pass the check on what its first start left.
  VisitShape shape{.recheck = bench_case.point.series.mode == "persistent" && sample_count == 0};
  if (bench_case.company == Company::load) {
    constexpr int kTimingsForTail = 24;  // so that even the fewest visits give a 99th percentile
    shape.warm_up = plan_warm_up(bench_case, operation_ns, 1);
    shape.sample = {kTimingsForTail, 1};
    shape.solo_timings = kTimingsForTail;
  } else if (bench_case.company == Company::streams) {
    // Enough timings that a stream at a fraction of the others' speed finishes one while they run.
    const int batch = bench_case.timed_singly ? 1 : count_within(trial_ns / 2, operation_ns, 1, max_batch);
    shape.sample = {count_within(4 * trial_ns, single_ns * batch, 4, 64), batch};
    shape.warm_up = plan_warm_up(bench_case, operation_ns, batch);
    shape.solo_timings = sample_count % 2 == 0 ? shape.sample.timings / 2 : 0;
  } else if (bench_case.timed_singly || is_stalling) {
    constexpr int kMinStallingCount = 4;  // of which the interquartile mean drops the slowest
    const int min_warm_up_count = plan_warm_up(bench_case, operation_ns, 1).timings;
    shape.warm_up = {count_within(0.2 * trial_ns, single_ns, min_warm_up_count, 8), 1};
    shape.sample = {is_stalling ? kMinStallingCount : count_within(0.8 * trial_ns, single_ns, 1, 1000), 1};
    shape.hush = sample_count == 0 ? 0 : static_cast<Nanoseconds>(operation_ns);
  } else {
    shape.warm_up =
        plan_warm_up(bench_case, operation_ns, count_within(0.15 * trial_ns, operation_ns, 1, max_batch));
    shape.sample = {1, count_within(0.65 * trial_ns, operation_ns, 1, max_batch)};
    if (shape.sample.batch > 1 && !bench_case.is_interpreted && !drains_token_bucket(bench_case, context))
      shape.singles = count_within(0.15 * trial_ns, single_ns, 0, kMaxSingleCount);
  }
  return shape;
}

int count_tail_operations(const Case& bench_case, const TrialContext& context, double operation_ns) {
  // From here on, a stall of 1 ms in one operation in ten is less than a sixth of the mean.
  constexpr double kMaxOperationNs = 600 * kMicrosecond;
  // Up to here, the same holds for one in a hundred; half a round trip counts as an operation.
  constexpr double kMaxFullTailNs = 25 * kMicrosecond;
  if (bench_case.is_interpreted || operation_ns > kMaxOperationNs) return 0;
  const bool is_short = operation_ns < kMaxFullTailNs * std::min(bench_case.accounting.time_divisor, 2.0);
  return count_within(3.0 * static_cast<double>(context.budget_ns),
                      estimate_single_ns(bench_case, context, operation_ns), kMinTailCount,
                      is_short ? kFullTailCount : kMinTailCount);
}

void extend_to_tail_trial(VisitShape& shape, const Case& bench_case, const TrialContext& context,
                          double operation_ns, std::uint64_t operation_count) {
  constexpr double kMaxTailNs = 30 * kMillisecond;
  constexpr int kMaxTailCount = 10'000;
  const int max_count = count_within(kMaxTailNs, estimate_single_ns(bench_case, context, operation_ns),
                                     kMinTailCount, kMaxTailCount);
  const auto count = static_cast<int>(std::clamp<std::uint64_t>(operation_count, kMinTailCount, max_count));
  shape.is_tail_trial = true;
  if (bench_case.timed_singly || bench_case.company != Company::none) {
    shape.sample.timings = std::max(shape.sample.timings, count);
  } else {
    shape.singles = count;
  }
}

std::optional<VisitShape> plan_validation_trial(const Case& bench_case, const TrialContext& context,
                                                double operation_ns, int message_count) {
  if (bench_case.point.bytes == 0 || bench_case.lies_apart() || bench_case.prepared_each_time)
    return std::nullopt;
  constexpr int kMaxCount = 100'000;
  constexpr int kMaxCountUnderLoad = 8;  // the load's operations, which run in step, are far longer
  // Writing and comparing cold buffers takes about as long as the operation.
  const double cost_ns = 2 * operation_ns + 500.0 * bench_case.slots_per_operation;
  const auto budget_ns = static_cast<double>(context.budget_ns);
  const int max_count = bench_case.company == Company::load ? kMaxCountUnderLoad : kMaxCount;
  const int quota = (message_count + bench_case.slots_per_operation - 1) / bench_case.slots_per_operation;
  const int count = std::max(count_within(budget_ns / 20, cost_ns, 0, max_count),
                             count_within(4 * budget_ns, cost_ns, 0, std::min(quota, max_count)));
  if (count * bench_case.slots_per_operation < 4) return std::nullopt;
  // The ranks of a collective or a load need different amounts of memory, and only a batch of 1 fits them
  // all.
  const bool is_batched =
      !bench_case.timed_singly && !bench_case.is_collective && bench_case.company != Company::load;
  const int max_batch = is_batched ? longest_batch(bench_case, true) : 1;
  const int batch_count = (count + max_batch - 1) / max_batch;
  return VisitShape{.warm_up = {batch_count, (count + batch_count - 1) / batch_count},
                    .apart = true,
                    .is_validation_trial = true};
}

std::vector<int> assign_validation_quotas(const Plan& plan) {
  // A fault that hits one message in a thousand at random then escapes a series in one run of 50.
  constexpr int kMessagesPerSeries = 4000;
  constexpr std::uint64_t kMaxCheapBytes = 4 * kKiB;
  std::map<Series, std::vector<std::size_t>> cases_by_series;
  for (std::size_t index = 0; index < plan.cases.size(); ++index) {
    const Case& bench_case = plan.cases[index];
    if (bench_case.skipped.empty() && bench_case.point.bytes > 0)
      cases_by_series[bench_case.point.series].push_back(index);
  }
  const auto get_bytes = [&](std::size_t index) { return plan.cases[index].point.bytes; };
  std::vector<int> quotas(plan.cases.size());
  for (auto& [series, indexes] : cases_by_series) {
    const std::uint64_t max_bytes =
        std::max(kMaxCheapBytes, get_bytes(std::ranges::min(indexes, {}, get_bytes)));
    std::erase_if(indexes, [&](std::size_t index) { return get_bytes(index) > max_bytes; });
    for (const std::size_t index : indexes)
      quotas[index] = kMessagesPerSeries / static_cast<int>(indexes.size()) + 1;
  }
  return quotas;
}

}  // namespace fabmark

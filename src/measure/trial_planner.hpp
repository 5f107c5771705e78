#pragma once

#include "measure/plan.hpp"
#include "measure/visit.hpp"

// How many operations each kind of trial warms up, times and validates.
namespace fabmark {

// The state of the run that a trial's length depends on.
struct TrialContext {
  Nanoseconds trial_ns = 0;        // the target duration of an ordinary trial
  Nanoseconds budget_ns = 0;       // of one point
  Nanoseconds gate_ns = 0;         // the cost of starting the ranks together
  Nanoseconds preparation_ns = 0;  // further untimed work for each operation
  bool uses_network = false;
  std::optional<TokenBucket> token_bucket;
};

// Whether the bucket of `context` is emptied before each timing, so that the point shows the sustained rate.
inline bool drains_token_bucket(const Case& bench_case, const TrialContext& context) {
  return context.token_bucket && bench_case.accounting.window;
}

// The time that the token bucket of `context` alone can add to one operation.
double estimate_throttled_ns(const Case& bench_case, const TrialContext& context);

// The wait before the trial `shape` after which the tokens that earlier trials used cannot change its time.
Nanoseconds estimate_refill_ns(const Case& bench_case, const TrialContext& context, const VisitShape& shape);

// A trial that yields one sample. `is_stalling` times its operations one by one, so that the sample can
// leave the stalls out.
VisitShape plan_sample_trial(const Case& bench_case, const TrialContext& context, double operation_ns,
                             std::size_t sample_count, bool is_stalling);

// The consecutive operations that a point must time one by one; 0 if its samples are enough.
int count_tail_operations(const Case& bench_case, const TrialContext& context, double operation_ns);

// Lengthens `shape` to time `operation_count` consecutive operations one by one, as far as time allows.
void extend_to_tail_trial(VisitShape& shape, const Case& bench_case, const TrialContext& context,
                          double operation_ns, std::uint64_t operation_count);

// An untimed trial that validates `message_count` messages or more, as far as time allows. Empty if the
// sample trials validate as many.
std::optional<VisitShape> plan_validation_trial(const Case& bench_case, const TrialContext& context,
                                                double operation_ns, int message_count);

// For each case, its share of the messages that a series must validate.
std::vector<int> assign_validation_quotas(const Plan& plan);

}  // namespace fabmark

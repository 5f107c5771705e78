#pragma once

#include <mutex>
#include <random>

#include "measure/pace.hpp"
#include "measure/tally.hpp"
#include "measure/worker.hpp"

namespace fabmark {

// Rank 0's side of a run: visits the points in shuffled rounds, and keeps their figures.
class Leader {
 public:
  // `blank` has the circumstances and method; the figures are added to it.
  Leader(Worker& worker, const Plan& plan, const Placement& placement, Pace pace, Result blank);

  struct Standing {
    double share_done;
    std::size_t sure;
    std::size_t points;
  };

  // Calls `after_visit` between visits, where time spent harms no figure.
  void run(const std::function<void()>& after_visit);
  Standing standing() const;

  void set_paths(std::vector<Path> paths);

  // After `run`: a few rounds over the plan that the worker has taken on since, for the finer measurements.
  void take_second_look(const Plan& finer);
  // What that takes for a case like number `index` of the first plan.
  Nanoseconds cost_of_second_look(std::size_t index) const;

  // The result so far. Another thread may call it.
  Result result() const;

 private:
  struct TeamState {
    Nanoseconds agreement_time = 0;
    Nanoseconds lead = 0;
    Nanoseconds synchronised_at = 0;
    int hosts = 0;
    bool uses_clock = false;
    bool uses_network = false;
    bool is_bucket_probed = false;
    std::optional<TokenBucket> token_bucket;
  };

  // What a round does for one case.
  struct RoundEntry {
    std::size_t index;
    bool takes_sample;
    std::optional<VisitShape> validation;
  };

  std::vector<RoundEntry> plan_round(int round);
  TrialContext make_trial_context(const Case& bench_case) const;
  bool starts_by_clock(const Case& bench_case) const;
  void prepare_cores(const Case& bench_case);
  void detect_token_bucket(const Case& bench_case);
  std::vector<Tally> tallies_for(const Plan& plan) const;
  std::vector<Measurement> measurements_of(const Plan& plan, const std::vector<Tally>& tallies) const;
  // Visits until that gives a sample.
  void take_sample(const Plan& plan, std::size_t index, Tally& tally);
  // Without a `planned_shape`, the trial is the next one that `tally` asks for.
  void visit(const Case& one, std::size_t index, Tally& tally,
             const std::optional<VisitShape>& planned_shape = {});
  void ready_team(std::size_t team);

  Worker& worker_;
  const Plan& plan_;
  Pace pace_;
  std::mt19937_64 random_;
  std::vector<TeamState> teams_;
  Nanoseconds started_at_ = now();
  Nanoseconds probed_at_ = 0;
  double share_done_ = 0;
  std::uint64_t last_vector_load_ = 0;
  std::optional<std::size_t> recovered_team_;
  std::vector<int> validation_quotas_;

  mutable std::mutex mutex_;  // for changing what follows, and for reading it from another thread
  Result result_;
  std::vector<Tally> tallies_;
};

}  // namespace fabmark

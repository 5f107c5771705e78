#pragma once

#include "measure/company.hpp"
#include "measure/pace.hpp"
#include "measure/peer_tally.hpp"
#include "measure/stall_detector.hpp"
#include "measure/trial_planner.hpp"

namespace fabmark {

// What is known of one point so far, and how its next visit should look.
class Tally {
 public:
  Tally(const Case& one, double precision, double clock_cost_ns)
      : case_(&one), precision_(precision), clock_cost_ns_(clock_cost_ns), peer_(one) {}

  // The next trial that can yield a sample. It is a tail trial if one is pending.
  VisitShape next_visit(const TrialContext& context) const;
  bool is_tail_trial_pending(const TrialContext& context) const { return count_pending_tail(context) > 0; }
  // The untimed trial that validates `message_count` messages; empty if the point needs none.
  std::optional<VisitShape> plan_validation(const TrialContext& context, int message_count) const;

  // Takes in a visit that took `spent`. It becomes a sample unless it only served to find the operation's
  // speed or to validate. Returns the share of timings in which a rank started late.
  double record(const VisitShape& shape, const VisitReport& report, const TrialContext& context,
                Nanoseconds spent, bool started_by_clock);

  const Pace::Standing& get_sampling_state() const { return sampling_state_; }
  const std::optional<WrongData>& wrong() const { return wrong_; }
  bool can_go_on() const { return case_->skipped.empty() && !wrong_ && !peer_.has_had_its_count(); }
  // Whether it must be visited again at once.
  bool is_owed_a_visit() const { return can_go_on() && (samples_ns_.empty() || peer_.is_owed_visits()); }

  Measurement measurement(bool run_complete) const;

 private:
  bool is_counted() const { return case_->as_peer && case_->as_peer->iterations > 0; }
  TrialContext add_preparation_cost(TrialContext context) const;
  std::uint64_t count_pending_tail(const TrialContext& context) const;
  void add_sample(double sample_ns, Nanoseconds cost_ns, bool is_tail_trial);

  const Case* case_;
  double precision_;
  double clock_cost_ns_;

  int visits_ = 0;
  double operation_ns_ = 0;  // the best guess so far
  Nanoseconds preparation_ns_ = 0;
  std::vector<double> sample_costs_ns_;
  std::uint64_t operations_ = 0;
  std::uint64_t validated_count_ = 0;
  int tail_trial_count_ = 0;
  bool started_by_clock_ = false;
  Pace::Standing sampling_state_;
  std::vector<double> samples_ns_;
  std::vector<Counters> counters_;
  std::vector<double> rank_means_ns_;
  std::vector<double> singles_ns_;
  StallDetector stalls_;
  CompanyTally company_;
  PeerTally peer_;
  std::optional<WrongData> wrong_;
};

}  // namespace fabmark

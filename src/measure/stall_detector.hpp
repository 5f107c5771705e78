#pragma once

#include <optional>
#include <span>
#include <vector>

#include "measure/interruptions.hpp"
#include "model/result.hpp"

namespace fabmark {

// One pair of clock reads around `operation_count` operations.
struct TimedInterval {
  double duration_ns;
  int operation_count;
};

// Keeps one point's untrimmed mean and maximum, and decides whether its operations stall.
//
// A tail trial times consecutive operations one by one. A stall that the kernel's counters do not explain
// causes more tail trials in later rounds, and is confirmed only if it recurs in them.
class StallDetector {
 public:
  // `typical_ns` is the point's usual time of one operation. No operation counts as stalled unless it takes
  // several times `min_baseline_ns`, the time that a rate limit alone can cause.
  void add_trial(std::span<const TimedInterval> intervals, bool is_tail_trial, double typical_ns,
                 double min_baseline_ns, const Interruptions& interruptions);

  double get_mean_ns() const { return total_ns_ / static_cast<double>(all_.operation_count); }
  double get_max_ns() const { return max_ns_; }
  // The most operations that one tail trial has timed.
  std::uint64_t get_longest_tail() const { return longest_tail_; }
  // Whether stalls are confirmed, or were seen in a tail trial and are not yet refuted.
  bool has_stalls() const { return stalled_tail_count_ > 0 && !is_refuted(); }
  // The operations that another tail trial needs to confirm or refute a stall; 0 if none is needed.
  std::uint64_t get_follow_up_count() const;
  // Empty unless stalls raise the mean by a significant fraction.
  std::optional<Stall> get_stall() const;

 private:
  struct Totals {
    std::uint64_t operation_count = 0;
    double baseline_ns = 0;  // of all operations, had none stalled
    double stalled_ns = 0;
    std::vector<double> lengths_ns;
    Interruptions interruptions;  // of the trials that had a stall

    void add(const Totals& other);
    bool is_significant() const;
  };

  bool is_confirmed() const;
  bool is_refuted() const;

  double total_ns_ = 0;
  double max_ns_ = 0;
  Totals all_;
  Totals unexplained_;  // as `all_`, without the stalls that off-CPU time explains
  Totals tails_;        // as `unexplained_`, for tail trials only
  std::uint64_t longest_tail_ = 0;
  int stalled_tail_count_ = 0;
  int clean_follow_up_count_ = 0;
};

}  // namespace fabmark

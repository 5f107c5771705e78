#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "measure/clock.hpp"

namespace fabmark {

// How many samples each point gets, and how they are spread over the rounds of a run.
//
// Every point is sampled from the first round to the last. If cheap or steady points finished early instead,
// a change of machine state would touch only the others, and look like a step in the curve.
class Pace {
 public:
  // `budget_s` limits each point. Without it, the points share one budget, which follows from the others.
  Pace(std::optional<double> budget_s, double precision, std::size_t points, Nanoseconds agreement_time);

  // Of one point; if the points share their budget, the least of its mean.
  Nanoseconds budget() const { return budget_; }
  int rounds() const { return rounds_; }
  Nanoseconds visit_time() const { return trial_ns_; }

  struct Standing {
    std::size_t samples = 0;
    double sample_cost_ns = 0;
    bool precise = false;
    // The interval's half-width relative to the median, times the square root of `samples`.
    double spread = 0;
    std::uint64_t calls_per_sample = 1;
  };

  bool is_sure(const Standing& point) const;
  // The number of samples that each of `points` should have after the last round.
  std::vector<double> allocate_samples(std::span<const Standing> points) const;
  bool is_due(const Standing& point, double target_sample_count, int round) const;

 private:
  std::size_t get_min_sample_count(const Standing& point) const;
  std::vector<double> share_budget(std::span<const Standing> points) const;

  bool is_budget_shared_;
  double precision_;
  Nanoseconds budget_;
  Nanoseconds trial_ns_;
  int rounds_;
};

}  // namespace fabmark

#pragma once

#include "measure/plan.hpp"
#include "measure/visit.hpp"

namespace fabmark {

// What a point gathers besides its usual figures when it stands in for OMB's or IMB's, and the visits that
// give it a set number of operations.
class PeerTally {
 public:
  explicit PeerTally(const Case& one);

  // Whether operations that were asked for are still to come.
  bool is_owed_visits() const { return warm_up_left_ > 0 || iterations_left_ > 0; }
  bool has_had_its_count() const { return manner_.iterations > 0 && !is_owed_visits(); }
  VisitShape next_visit(double operation_ns) const;

  // Takes in a visit that is no sample.
  void record_warm_up(const VisitShape& shape);
  void record(const VisitShape& shape, const VisitReport& report, double clock_cost_ns);
  void amend(Measurement& measurement) const;

 private:
  const Case* case_;
  PeerManner manner_;
  std::uint64_t warm_up_left_;
  std::uint64_t iterations_left_;
  std::uint64_t timed_ = 0;
  double timed_ns_ = 0;
  std::vector<double> singles_ns_;
  std::vector<RankTimes> groups_;
};

// The names of its figures. The first group's have no number.
std::string rank_figure(std::string_view which, std::size_t group = 0);
std::string percentile_figure(double percent);

}  // namespace fabmark

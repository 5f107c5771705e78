#pragma once

#include "measure/plan.hpp"
#include "measure/venue.hpp"
#include "measure/visit.hpp"
#include "measure/workspace.hpp"

// Visits in which a team's groups run side by side: streams, or a victim and its load. Nothing holds the
// groups in step once they have started. docs/contention.md gives the method.
namespace fabmark {

// Every rank of the team calls it. The leader gets the report, without the check of the data.
VisitReport visit_in_company(const Case& one, const VisitShape& shape, Nanoseconds lead,
                             const GroupSeat& seat, Gate& gate, Workspace& workspace);

// Finds each stream's rate while all were running, and keeps the slowest stream's timings of that period.
// `timings` has the same number for each stream, stream by stream.
void judge_streams(std::span<const TeamTiming> timings, std::size_t streams, int batch, VisitReport& report);

// What the visits of a point in company add to its figures.
class CompanyTally {
 public:
  void record(const VisitShape& shape, const VisitReport& report);
  // `m` has the figures of a single stream.
  void amend(const Case& one, double clock_cost_ns, Measurement& m) const;

 private:
  void amend_streams(const Case& one, Measurement& m) const;

  std::vector<std::vector<double>> rates_;  // by visit and stream
  std::vector<double> solo_rates_;
  std::vector<double> solo_ns_;
};

}  // namespace fabmark

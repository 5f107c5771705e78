#pragma once

#include <deque>

#include "comm/world.hpp"
#include "measure/plan.hpp"
#include "measure/visit.hpp"
#include "measure/watchdog.hpp"
#include "measure/workspace.hpp"
#include "probe/placement.hpp"
#include "probe/reference.hpp"

namespace fabmark {

// One rank's side of a run. Rank 0 decides what happens next and calls the methods below; every other rank
// calls `follow`, which repeats those calls.
class Worker {
 public:
  Worker(const World& world, const Placement& placement, const Plan& plan, Watchdog& watchdog);

  void follow();
  // Every rank calls it, after `dismiss`, to go on with another plan for the same teams. Cases that do not
  // fit the buffers are marked as skipped.
  void take_on(Plan& plan);

  // Wakes a team for the calls that follow. The other ranks nap.
  void call_team(std::size_t team);
  void dismiss();

  bool team_uses_clock() const { return teams_[*called_].gate->uses_clock(); }
  Nanoseconds measure_agreement();
  void synchronise_clocks();
  void recover_cores();
  std::optional<TokenBucket> detect_token_bucket();
  ReferenceSample probe_machine();
  VisitReport visit(std::size_t case_index, const VisitShape& shape, Nanoseconds lead, std::uint64_t random);

 private:
  struct Team {
    Communicator comm;
    std::optional<Channel> channel;  // empty where this rank is no member
    std::optional<Gate> gate;
    std::vector<int> group_sizes;
    int ranks_per_host = 1;
    int group = 0;  // this rank's, which has `comm`
    std::optional<Channel> group_channel;
    std::optional<Venue> venue;
  };

  enum class Task {
    rest,
    measure_agreement,
    synchronise_clocks,
    recover_cores,
    detect_token_bucket,
    probe_machine,
    visit
  };

  struct Order {
    Task task;
    std::size_t case_index;
    VisitShape shape;
    Nanoseconds lead;
    std::uint64_t random;
  };

  // This rank's own time over all timed operations of one case.
  struct RankTotal {
    Nanoseconds duration_ns = 0;
    std::uint64_t operation_count = 0;
  };

  Team& team() { return teams_[*called_]; }
  VisitReport time_in_step(const Case& one, const VisitShape& shape, Nanoseconds lead, Workspace& workspace);
  std::vector<RankTimes> reduce_rank_times(const Case& bench_case, const VisitShape& shape,
                                           std::span<const Timed> timed);
  void announce(const Order& order);
  void serve_team();

  const Plan* plan_;
  Watchdog& watchdog_;
  int rank_;
  Channel everyone_;
  ByMemory<std::uint64_t> buffer_bytes_{};
  Buffers buffers_{};
  std::deque<Team> teams_;
  std::optional<std::size_t> called_;
  Nanoseconds called_at_ = 0;
  ReferenceProbe reference_;
  InterruptionMeter interruption_meter_;
  std::map<const Case*, RankTotal> rank_totals_;
};

}  // namespace fabmark

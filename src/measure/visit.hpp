#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "measure/interruptions.hpp"
#include "measure/operation.hpp"

// A visit is one short measurement of one point.
namespace fabmark {

// `timings` pairs of clock reads, with `batch` operations between each.
struct Pass {
  int timings = 0;
  int batch = 1;

  std::uint64_t operations() const { return static_cast<std::uint64_t>(timings) * batch; }
};

struct VisitShape {
  Pass warm_up;
  Pass sample;
  int singles = 0;       // further operations timed one by one, for the tail, where the sample is a batch
  bool apart = false;    // every message in its own place, so that each is checked
  bool recheck = false;  // one more operation, untimed, on buffers that are written again
  bool only_warms_up = false;
  bool is_tail_trial = false;        // times many consecutive operations one by one
  bool is_validation_trial = false;  // has only a warm-up, of which every message is validated
  bool resets_rank_totals = false;   // the earlier trials of this point were no samples
  bool uses_network = false;
  std::optional<TokenBucket> token_bucket;  // to empty before each timing
  Nanoseconds hush = 0;
  int solo_timings = 0;  // of the first group without its company, in batches as the sample's
};

// One timing of all ranks, on the leader's clock.
struct TeamTiming {
  Nanoseconds first_begin = std::numeric_limits<Nanoseconds>::max();
  Nanoseconds last_begin = 0;
  Nanoseconds last_end = 0;
  Nanoseconds summed_durations = 0;
  int summed_ranks = 0;

  static TeamTiming of(Timed timed, const SharedClock& clock, bool in_rank_mean) {
    const Nanoseconds begin = clock.from_local(timed.begin);
    const Nanoseconds duration = timed.end - timed.begin;
    return {begin, begin, begin + duration, in_rank_mean ? duration : 0, in_rank_mean ? 1 : 0};
  }

  static void merge(TeamTiming& into, const TeamTiming& other) {
    into.first_begin = std::min(into.first_begin, other.first_begin);
    into.last_begin = std::max(into.last_begin, other.last_begin);
    into.last_end = std::max(into.last_end, other.last_end);
    into.summed_durations += other.summed_durations;
    into.summed_ranks += other.summed_ranks;
  }
};

// Over a group's ranks, each rank's own mean time of all its timed operations.
struct RankTimes {
  double fastest_ns = std::numeric_limits<double>::infinity();
  double slowest_ns = 0;
  double summed_ns = 0;
  int ranks = 0;

  static void merge(RankTimes& into, const RankTimes& other) {
    into = {std::min(into.fastest_ns, other.fastest_ns), std::max(into.slowest_ns, other.slowest_ns),
            into.summed_ns + other.summed_ns, into.ranks + other.ranks};
  }
};

struct WrongData {
  int rank;
  Mismatch mismatch;
};

// `where` is a point, in words.
std::string describe(const WrongData& wrong, std::string_view where);

struct VisitReport {
  std::vector<TeamTiming> timings;  // the sample's, then the singles'
  std::optional<WrongData> wrong;
  Interruptions interruptions;
  std::uint64_t validated_count = 0;
  Counters counters{};
  std::vector<RankTimes> ranks;  // by group, for a point that stands in for a peer's
  std::vector<TeamTiming> solo;
  std::vector<double> stream_rates;  // operations a nanosecond
};

}  // namespace fabmark

#pragma once

#include "analysis/comparison.hpp"

// Finds the figures that can be set against each other.
namespace fabmark {

// One launch's time for a point, with the least and most that its interval and printed decimals allow.
struct Reading {
  std::size_t launch;
  double us;
  double low_us;
  double high_us;
  double rounding = 0;
  bool has_interval = false;  // the launch gives a confidence interval for `us`
  bool has_stalls = false;    // recurring ones
};

struct MatchedPoint {
  std::uint64_t bytes;
  bool of_rank_means;
  std::vector<Reading> old_readings;  // neither is empty
  std::vector<Reading> new_readings;
  bool of_means = false;  // the readings are untrimmed means, because some launch stalls
};

enum class SeriesKind { sweep, link_latency, link_bandwidth };

struct MatchedSeries {
  Series series;
  std::vector<MatchedPoint> points;  // by size
  SeriesKind kind = SeriesKind::sweep;
};

struct Matching {
  std::vector<MatchedSeries> matched;
  std::vector<Unmatched> unmatched;
  std::vector<Change> changes;  // in how matched points were measured
};

// With `is_axis_split`, each value of a variant axis that only one side has is matched with the other side's
// series without that axis.
Matching match(const Contender& old_side, const Contender& new_side, bool is_axis_split);

}  // namespace fabmark

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {

enum class Verdict { same, unsure, slower, faster };
std::string_view name_of(Verdict verdict);

inline bool is_change(Verdict verdict) { return verdict == Verdict::slower || verdict == Verdict::faster; }

// A point that has a figure on both sides.
struct Cell {
  Point point;
  double old_us = 0;
  double new_us = 0;
  double ratio = 1;                  // new time over old
  std::optional<Interval> interval;  // of the ratio, where there are launches enough
  bool of_rank_means = false;        // one side has only the mean over ranks
  Verdict verdict = Verdict::unsure;
  bool is_suspect = false;  // unsure, and looks too much slower for the comparison to pass
  bool of_means = false;    // the times are untrimmed means, because a side stalls
};

// Adjacent sizes of one series that changed the same way.
struct MapRegion {
  Series series;
  Verdict verdict = Verdict::slower;
  std::uint64_t from_bytes = 0;
  std::uint64_t to_bytes = 0;
  double least_ratio = 1;
  double most_ratio = 1;
  std::string message;
};

// A circumstance that differs between the sides.
struct Change {
  std::string what;
  std::string old_value;
  std::string new_value;
};

// The sizes of one series that have a figure on one side only, for one reason.
struct Unmatched {
  Series series;
  std::vector<std::uint64_t> sizes;
  bool in_old = false;
  std::string message;
  bool is_requested_on_both = false;  // the other side has these points too, but no comparable time
};

// The verdict on a whole comparison. `failed` means that a launch is incomplete or has an error.
enum class ComparisonOutcome { pass, inconclusive, failed, slower };
std::string_view to_string(ComparisonOutcome outcome);

struct Comparison {
  std::string old_label;
  std::string new_label;
  double threshold = 0;
  ComparisonOutcome outcome = ComparisonOutcome::inconclusive;
  std::string summary;  // the headline, and for an inconclusive outcome what would decide it
  std::vector<Change> changes;
  std::vector<Cell> cells;         // by series, then by size
  std::vector<MapRegion> regions;  // worst first
  std::vector<Unmatched> unmatched;
  std::vector<std::string> caveats;  // sentences on what the evidence cannot show

  bool has_failed_launch = false;

  bool has_regression() const;
  bool is_bad_news() const { return has_failed_launch || has_regression(); }
};

// The launches of one side.
struct Contender {
  std::string label;
  std::vector<Result> launches;
};

enum class Design {
  separate,     // the sides were measured at different times
  paired,       // launch i of one side ran next to launch i of the other, in random order
  same_launch,  // launch i of each side is a part of one run
};

struct Rules {
  double threshold = 0.1;
  // The chance of any false verdict among all cells.
  double false_alarm_rate = 0.05;
  Design design = Design::separate;
  bool is_axis_split = false;  // the sides are two values of one axis
};

// Throws UsageError if the sides have no point in common.
Comparison compare(const Contender& old_side, const Contender& new_side, const Rules& rules);

}  // namespace fabmark

#pragma once

#include "analysis/comparison.hpp"

namespace fabmark {

// Which launches met the same machine, and how much of a difference the machine may still account for.
struct Conditions {
  std::vector<bool> old_kept;
  std::vector<bool> new_kept;
  double slower_by = 1;
  double faster_by = 1;
  double min_copy_mb_s = 0;     // of the probe's memory copy; 0 if unknown
  std::vector<Change> changes;  // of the probe
};

// Looks at the reference probe alone, never at a figure, so that leaving launches out favours no verdict.
Conditions conditions_of(const Contender& old_side, const Contender& new_side, Design design);

// A warning for curves of `sources` that are drawn together, if their reference probes differ; otherwise
// empty.
std::string describe_machine_difference(std::span<const Contender> sources);

}  // namespace fabmark

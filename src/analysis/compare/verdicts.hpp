#pragma once

#include "analysis/compare/conditions.hpp"
#include "analysis/compare/matching.hpp"

namespace fabmark {

struct Judged {
  std::vector<Cell> cells;
  std::size_t left_to_machine = 0;  // cells that would be changes, had the machine stayed the same
};

// `all_cells` is the number of cells in the whole comparison. docs/compare.md gives the method.
Judged judge(const MatchedSeries& series, const Conditions& conditions, const Rules& rules,
             std::size_t all_cells);

}  // namespace fabmark

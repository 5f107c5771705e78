#pragma once

#include "analysis/comparison.hpp"

namespace fabmark {

struct Changes {
  std::vector<Change> list;
  bool of_place = false;  // the sides ran on other hardware, or lay differently on it
};

// What one side does not state is not a change.
Changes changes_between(const Contender& old_side, const Contender& new_side);

}  // namespace fabmark

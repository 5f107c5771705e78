#pragma once

#include "analysis/comparison.hpp"

namespace fabmark {

// Two values of one axis, to be set against each other.
struct AxisSplit {
  std::string axis;
  std::string old_value;
  std::string new_value;

  // "layer=mpi,nccl"
  static AxisSplit parse(std::string_view text);

  // The points of `side` at one of the two values, renamed so that they match those at the other. Throws
  // UsageError if there are none.
  Contender take(Contender side, const std::string& value) const;
};

}  // namespace fabmark

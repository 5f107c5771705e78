#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/point.hpp"

namespace fabmark {

struct SeriesNames {
  std::string shared;            // "allreduce (4 ranks, float, sum)"
  std::vector<std::string> own;  // "mpi", "nccl"
};

// Splits the names of series of one benchmark into what all have in common and what tells each apart.
SeriesNames name_apart(std::span<const Series> all);

}  // namespace fabmark

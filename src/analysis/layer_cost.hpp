#pragma once

#include "model/result.hpp"

namespace fabmark {

// Gives each point of a layer that is built on MPI or UCX its `added_us` and `of_raw_percent`, where the raw
// layer was measured too.
void add_layer_costs(std::vector<Measurement>& measurements);

// Series that differ only in their layer and its way of waiting, and of which some have a cost.
struct LayerComparison {
  std::string title;
  std::vector<std::vector<const Measurement*>> series;
};

std::vector<LayerComparison> layer_comparisons(const Result& result);

// "mpi-coro" or "mpi-coro, poll".
std::string layer_label(const Series& series);

}  // namespace fabmark

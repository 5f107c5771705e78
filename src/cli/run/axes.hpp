#pragma once

#include "benchmarks/planning/request.hpp"
#include "cli/command.hpp"

namespace fabmark {

// An option of `run` that takes a list, and gives a point for each item.
struct Axis {
  std::string name;
  std::string help;
  std::vector<std::string> values;                              // where they can be listed
  std::function<void(Request&, const std::string& item)> read;  // null for a flag
  std::function<bool(const Benchmark&)> applies_to;             // null for all
  std::vector<const Layer*> layers;                             // that have it; none for all
};

const std::vector<Axis>& all_axes();

// Declares every axis as an option that fills `request`. `given` collects those that the user typed.
void add_axes(Options& options, Request& request, std::vector<const Axis*>& given);

// Throws UsageError for an axis that would change nothing, rather than leave the user to believe that it did.
void check_axes_apply(const std::vector<const Axis*>& given, const Request& request);

// Adds one value to the request. Throws UsageError.
void read_axis(const Axis& axis, const std::string& item, Request& request);

}  // namespace fabmark

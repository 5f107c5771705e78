#pragma once

#include <string>
#include <vector>

#include "benchmarks/planning/request.hpp"

namespace fabmark {

struct Suite {
  std::string_view name;
  std::vector<const Benchmark*> members;
  void (*set_defaults)(Request&) = nullptr;
};

const std::vector<const Benchmark*>& all_benchmarks();
const std::vector<Suite>& all_suites();

// Adds the benchmarks that `names` stand for, each once, and their suites' defaults. Throws UsageError with
// the nearest name.
void select_benchmarks(const std::vector<std::string>& names, Request& request);

}  // namespace fabmark

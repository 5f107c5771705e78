#pragma once

#include "benchmarks/planning/request.hpp"

namespace fabmark {

// The world ranks of each group that runs at once: one group, several streams, or a victim and its load.
struct Lineup {
  std::vector<std::vector<int>> groups;
  int streams = 1;
  std::string obstacle;  // why the job cannot field it; it then has rank 0 alone
  int ranks = 0;         // of one stream, or of the victim
};

// One for each rank count and stream count. `note` gets the choices made for the user.
std::vector<Lineup> lineups_of(const Benchmark& benchmark, const Request& request, const Placement& placement,
                               const std::function<void(const std::string&)>& note);

// `streams` groups of `ranks`, dealt over the hosts in turn so that all have the same hosts where that is
// possible.
std::vector<std::vector<int>> spread_over_hosts(const Placement& placement, int streams, int ranks);

}  // namespace fabmark

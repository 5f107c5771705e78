#pragma once

#include "benchmarks/planning/request.hpp"
#include "comm/world.hpp"
#include "measure/leader.hpp"

namespace fabmark {

// The plan that measures again, at finer sizes, where the curves of the finished plan `first` dip or fall. It
// has the same teams, and often no case. Every rank calls it; only rank 0 has a `leader`.
Plan plan_second_look(const std::optional<Leader>& leader, const Plan& first, const Request& request,
                      const Placement& placement, const World& world);

}  // namespace fabmark

#pragma once

#include "comm/world.hpp"
#include "probe/host_limits.hpp"

namespace fabmark {

// What can make MPI_Init itself fail on a host with `residents`, the first of which has `limits`.
std::vector<Hazard> container_hazards(const HostLimits& limits, std::string_view host,
                                      const std::vector<int>& residents, std::string_view library);

// By rank. `domains` has the lowest rank of each rank's shared-memory domain.
std::vector<Hazard> placement_hazards(const Placement& placement, std::span<const HostLimits> limits,
                                      std::span<const int> domains, std::string_view library);

// All ranks call it; rank 0 gets the answer.
std::vector<Hazard> survey_hazards(const World& world, const Placement& placement, const HostLimits& own,
                                   const Circumstances& run);

}  // namespace fabmark

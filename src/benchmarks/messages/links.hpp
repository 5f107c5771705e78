#pragma once

#include "benchmarks/planning/request.hpp"
#include "measure/link_timing.hpp"

namespace fabmark {

struct LinkPlan {
  int peers;  // of each host
  std::uint64_t stream_bytes;
};

// Empty unless `links` was asked for and the job has several hosts. Adds its notes to `plan`, or a skipped
// point. Throws the same UsageError on every rank.
std::optional<LinkPlan> plan_links(const Request& request, const Placement& placement, Plan& plan);

Case link_case(const LinkEnd& end, int window);

}  // namespace fabmark

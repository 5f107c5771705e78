#pragma once

#include "benchmarks/planning/request.hpp"

// MPI_THREAD_MULTIPLE turns on a library's locks, and a fork makes every page of the process copy-on-write.
// Neither can be undone, so neither may happen beside benchmarks that did not ask for it.
namespace fabmark {

bool needs_thread_multiple(const Request& request);

// Skips what would change the other benchmarks of `request`, and allows for threads that lack CPUs.
void settle_company(Plan& plan, const Request& request, const Placement& placement);

}  // namespace fabmark

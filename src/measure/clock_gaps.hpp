#pragma once

#include <span>

#include "measure/visit.hpp"

namespace fabmark {

// A hypervisor or firmware can interrupt a core without the kernel's knowledge. If one of `timings` is far
// longer than another, this spins on the clock without MPI, and returns the time that gaps like those it then
// sees would have taken from `timings`. Otherwise it returns 0 at once.
Nanoseconds estimate_unaccounted_ns(std::span<const TeamTiming> timings);

}  // namespace fabmark

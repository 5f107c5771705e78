#pragma once

#include "model/evidence.hpp"
#include "probe/pair.hpp"

namespace fabmark {

// Adds the eager limits to `path`, and the latencies if the pair is `timeable`. What cannot be settled by
// `deadline` is left out.
void probe_protocols(ProbePair& pair, bool timeable, ProbeClock::time_point deadline, Path& path);

}  // namespace fabmark

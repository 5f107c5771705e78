#pragma once

#include "analysis/compare/matching.hpp"

namespace fabmark {

// Rewrites the matched series of the `links` benchmark. Latency and bandwidth become separate series, since
// neither is evidence for the other. Each host or link with a confirmed fault on either side gains a series,
// since the slowest link hides every other fault.
void expand_link_series(const Contender& old_side, const Contender& new_side, Matching& matching);

}  // namespace fabmark

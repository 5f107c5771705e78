#pragma once

#include "analysis/comparison.hpp"

// When a comparison that grows pair by pair may stop.
namespace fabmark {

inline constexpr int kFewestPairs = 5;

// The rules for a look after `pairs` pairs. The false alarm rates of all looks add up to that of `whole`, so
// that stopping at any of them, for any reason, keeps within it.
Rules rules_after(int pairs, Rules whole);

// An estimate of the pairs that will settle the cells; `pairs` itself if they are settled.
int pairs_needed(const Comparison& comparison, int pairs);

}  // namespace fabmark

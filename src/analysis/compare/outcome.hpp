#pragma once

#include "analysis/comparison.hpp"

// The verdict on a whole comparison.
namespace fabmark {

// Sets `comparison.outcome` and `comparison.summary` from its other members.
void decide_outcome(Comparison& comparison, Design design);

}  // namespace fabmark

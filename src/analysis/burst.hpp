#pragma once

#include "model/result.hpp"

namespace fabmark {

// Whether `point` moves one operation's bytes faster than the token bucket of `run` lets a long transfer.
bool exceeds_sustained_rate(const Measurement& point, const Circumstances& run);

}  // namespace fabmark

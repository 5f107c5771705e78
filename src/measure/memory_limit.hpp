#pragma once

#include "comm/world.hpp"
#include "measure/plan.hpp"
#include "probe/placement.hpp"

namespace fabmark {

// Finds the cases whose buffers do not fit some machine, before any is allocated. They are marked as skipped,
// or with `must_fit` are a UsageError. Every rank calls it.
void fit_into_memory(Plan& plan, const World& world, const Placement& placement, bool must_fit);

}  // namespace fabmark

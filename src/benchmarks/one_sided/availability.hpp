#pragma once

#include "comm/world.hpp"
#include "measure/plan.hpp"

namespace fabmark::rma {

// Tries each kind of window that the plan needs, and skips the points of those that the library cannot make.
// Every rank calls it.
void skip_unavailable_windows(Plan& plan, const World& world);

}  // namespace fabmark::rma

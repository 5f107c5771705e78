#pragma once

#include <string>

#include "analysis/comparison.hpp"

namespace fabmark {

// What else changed, the map, the regions in words, and the verdict.
std::string render_comparison(const Comparison& comparison, int columns, bool colour);
// All that is said under the map.
std::string render_conclusions(const Comparison& comparison);

}  // namespace fabmark

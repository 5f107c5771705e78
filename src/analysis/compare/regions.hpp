#pragma once

#include "analysis/comparison.hpp"

namespace fabmark {

// `cells` are one series, by size.
std::vector<MapRegion> regions_in(std::span<const Cell> cells);

// "1.25x slower" for one ratio; "3.1 to 7.2x slower" for two on the same side of 1.
std::string describe_ratios(double least, double most);

}  // namespace fabmark

#pragma once

#include <vector>

#include "analysis/comparison.hpp"
#include "formats/csv.hpp"

namespace fabmark {

// What a chart overlays: the launches of each file, under its name with as few folders as tell all apart.
std::vector<Contender> sources_by_file(std::vector<NamedResult> results);

}  // namespace fabmark

#pragma once

#include <span>
#include <string>

#include "analysis/comparison.hpp"

namespace fabmark {

// One HTML file that needs nothing else. Each source is a file, or a side of `comparison`, which may be null.
std::string render_page(std::span<const Contender> sources, const Comparison* comparison);

}  // namespace fabmark

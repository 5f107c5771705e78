#pragma once

#include <string>

#include "analysis/comparison.hpp"

// The regression map: a column a benchmark, a row a size, a panel a rank count.
namespace fabmark {

// The panels and the legend, for a terminal that is `columns` wide.
std::string render_map_text(const Comparison& comparison, int columns, bool colour);

// A figure that stands alone, with the legend and the worst regions in words.
std::string render_map_svg(const Comparison& comparison);

// The legend and the panels, for a page.
std::string render_map_html(const Comparison& comparison);

}  // namespace fabmark

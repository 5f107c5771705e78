#pragma once

#include <span>
#include <string>

#include "render/chart.hpp"

namespace fabmark {

// `chart` has a curve.
std::string render_chart_text(const Chart& chart, int columns, bool colour);

// What each benchmark is there to measure, with the sources overlaid.
std::string render_plots(std::span<const Contender> sources, int columns, bool colour);

}  // namespace fabmark

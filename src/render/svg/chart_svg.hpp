#pragma once

#include <span>
#include <string>

#include "render/chart.hpp"

namespace fabmark {

// One figure with a panel for each of `charts`, which all have a curve. `warning` stands above the panels.
std::string render_charts_svg(std::span<const Chart> charts, std::string_view caption,
                              std::string_view warning = {});

// For a page: without its title, and with the values that hovering shows.
std::string render_chart_html(const Chart& chart);

}  // namespace fabmark

#pragma once

#include <set>

#include "model/result.hpp"

// Measurement::figures, whose names end in their units.
namespace fabmark {

std::set<std::string> figure_names(const std::vector<const Measurement*>& rows);
std::string heading_of_figure(std::string name);
std::string format_figure(std::string_view name, double value);

}  // namespace fabmark

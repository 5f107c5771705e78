#pragma once

#include <string>

#include "analysis/comparison.hpp"

// A comparison for programs. docs/compare.md lists the keys.
namespace fabmark {

std::string comparison_json(const Comparison& comparison);
// A header and one row a cell.
std::string comparison_csv(const Comparison& comparison);

}  // namespace fabmark

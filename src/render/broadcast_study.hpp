#pragma once

#include "analysis/broadcast_study.hpp"

namespace fabmark {

// One table with its formulas, and one plot. Nothing if the result is no broadcast study.
std::string render_broadcast_study(const Result& result);

}  // namespace fabmark

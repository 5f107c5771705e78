#pragma once

#include <string>

#include "model/result.hpp"

namespace fabmark {

// The host-by-host maps of bandwidth and latency. Nothing if the result has no links.
std::string render_link_maps(const Result& result, int columns, bool colour);

}  // namespace fabmark

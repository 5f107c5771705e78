#pragma once

#include "model/result.hpp"

namespace fabmark {

// The layers side by side at a few sizes, if some were measured beside their raw layer.
std::string render_layer_tables(const Result& result);

}  // namespace fabmark

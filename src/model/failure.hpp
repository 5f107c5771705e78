#pragma once

#include "model/result.hpp"

namespace fabmark {

// Returns the origin of an error of `rank` on `host`. `point` is null if no point was being measured.
FailureOrigin make_failure(std::string message, std::string_view host, int rank, const Point* point);

// Appends `failure.message` to `result.errors`, and `failure` to `result.failures`.
void add_failure(Result& result, FailureOrigin failure);

}  // namespace fabmark

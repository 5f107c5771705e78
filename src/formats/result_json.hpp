#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"

namespace fabmark {

inline constexpr int kResultFormatVersion = 1;

std::string to_json_text(const Result& result);

// One result or a list of them. Throws UsageError, naming the cause.
std::vector<Result> results_from_json_text(std::string_view text);

}  // namespace fabmark

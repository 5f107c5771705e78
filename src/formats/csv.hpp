#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/result.hpp"

namespace fabmark {

struct NamedResult {
  std::string file;
  Result result;
};

// A header and one row a point.
std::string to_csv(std::span<const NamedResult> results);

}  // namespace fabmark

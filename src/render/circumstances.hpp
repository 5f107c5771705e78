#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/result.hpp"

namespace fabmark {

// Label and value of each circumstance that is known, short whatever the number of hosts.
std::vector<std::pair<std::string, std::string>> summarise(const Circumstances& circumstances);

}  // namespace fabmark

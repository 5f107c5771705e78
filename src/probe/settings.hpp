#pragma once

#include <map>
#include <string>

namespace fabmark {

// The variables in `environment` (NAME=VALUE, ended by a null) that tune communication. People post result
// files, so keys, tokens and the launcher's own bookkeeping are left out.
std::map<std::string, std::string> tuning_variables(const char* const* environment);

}  // namespace fabmark

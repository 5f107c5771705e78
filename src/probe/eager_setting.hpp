#pragma once

#include <string>

#include "model/evidence.hpp"

namespace fabmark {

// The environment variable that moves the eager limits found on `path` in the running library; empty if that
// is not known.
std::string eager_setting(const Path& path);

}  // namespace fabmark

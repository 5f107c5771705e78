#pragma once

#include <string>

#include "model/result.hpp"

namespace fabmark {

// "between n1 and n2" or "within n1"
std::string describe_ends(const Circumstances& run, const Path& path);

inline const char* scope_of(const Path& path) { return path.across_hosts ? "across-hosts" : "within-host"; }

// Empty if the probes did not note it.
std::string evidence_of(const Path& path, const char* name);

}  // namespace fabmark

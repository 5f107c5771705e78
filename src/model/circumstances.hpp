#pragma once

#include <string>

#include "model/result.hpp"

// Circumstances in a few words, whatever the number of hosts. Each is empty where nothing is known.
namespace fabmark {

// The entry that every recorded Circumstances::effective_settings has. It tells a run with only default
// settings from one whose settings were not recorded.
inline constexpr const char* kOtherSettings = "(all others)";
inline constexpr const char* kDefaultValue = "(default)";

// "8 ranks on 2 hosts, 4 a host"
std::string describe_placement(const Circumstances& run);
std::string describe_binding(const Circumstances& run);
std::string describe_gpus(const Circumstances& run);
std::string describe_effective_setting(const Circumstances& run, const std::string& name);

}  // namespace fabmark

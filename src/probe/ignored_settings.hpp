#pragma once

#include "model/library.hpp"
#include "model/result.hpp"
#include "probe/effective_settings.hpp"

namespace fabmark {

// The user's settings that the running library does not act on. Call it after MPI_Init.
std::vector<Hazard> ignored_settings(const Circumstances& run);

// Those of Open MPI's effective `settings` for collective algorithms that are disabled, discarded or
// overridden.
std::vector<Hazard> find_ignored_algorithm_settings(const SettingMap& settings, const Library& library);

// The first rules file of `library` in `settings` that this process, on `host`, cannot read.
std::optional<Hazard> find_unreadable_rules_file(const SettingMap& settings, const Library& library,
                                                 std::string_view host);

}  // namespace fabmark

#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace fabmark {

// Values by the name of the environment variable that sets them.
using SettingMap = std::map<std::string, std::string>;

// All variables of the environment, unfiltered.
SettingMap read_environment();

// The settings of the running MPI library that are not left at their defaults, whether the environment, the
// launcher's command line or a parameter file set them. Empty if they cannot be read. The values are
// unfiltered and can hold secrets. Call it after MPI_Init.
std::optional<SettingMap> read_library_settings();

// read_library_settings() as Circumstances::effective_settings stores it: without secrets and the launcher's
// bookkeeping, and with a digest of each rules file.
SettingMap record_effective_settings();

// Whether the value of the setting `name` is the path of a file that selects collective algorithms.
inline bool is_rules_file_setting(std::string_view name) {
  return (name.starts_with("OMPI_MCA_") && name.ends_with("_rules_filename")) ||
         (name.starts_with("MPI") && name.contains("_JSON_FILE"));
}

}  // namespace fabmark

#include "probe/effective_settings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <vector>

#include "comm/control_variables.hpp"
#include "comm/handles.hpp"
#include "comm/mca_variables.hpp"
#include "model/circumstances.hpp"
#include "probe/rules_file.hpp"
#include "probe/settings.hpp"

namespace fabmark {
namespace {

std::optional<SettingMap> read_open_mpi_settings() {
  const auto variables = read_non_default_mca_variables();
  if (!variables) return std::nullopt;
  SettingMap settings;
  for (const auto& [name, value] : *variables) settings.emplace("OMPI_MCA_" + name, value);
  return settings;
}

// The control variable that the environment variable `name` sets, if it has one of MPICH's prefixes.
std::optional<std::string> get_mpich_variable_name(std::string_view name) {
  for (const std::string_view prefix : {"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_"}) {
    if (name.starts_with(prefix)) return fmt::format("MPIR_CVAR_{}", name.substr(prefix.size()));
  }
  return std::nullopt;
}

// MPICH and MVAPICH copy their configuration files into the environment during MPI_Init. So the environment
// tells which variables were set, and MPI_T which values the library uses.
SettingMap read_mpich_settings() {
  const ControlVariables variables;
  SettingMap settings;
  for (auto [name, value] : read_environment()) {
    const auto variable = get_mpich_variable_name(name);
    // MPI_T gives an algorithm as an index, whose meaning differs between versions.
    if (variable && !name.ends_with("_ALGORITHM")) value = variables.read_text(*variable).value_or(value);
    settings.emplace(name.starts_with("MPIR_PARAM_") ? *variable : name, std::move(value));
  }
  return settings;
}

// The same filter as for Circumstances::settings.
SettingMap remove_secrets_and_bookkeeping(const SettingMap& settings) {
  std::vector<std::string> assignments;
  assignments.reserve(settings.size());
  for (const auto& [name, value] : settings) assignments.push_back(name + "=" + value);
  std::vector<const char*> environment;
  environment.reserve(assignments.size() + 1);
  for (const std::string& assignment : assignments) environment.push_back(assignment.c_str());
  environment.push_back(nullptr);
  return tuning_variables(environment.data());
}

}  // namespace

SettingMap read_environment() {
  SettingMap variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    if (const std::size_t separator = assignment.find('='); separator != std::string_view::npos)
      variables.emplace(assignment.substr(0, separator), assignment.substr(separator + 1));
  }
  return variables;
}

std::optional<SettingMap> read_library_settings() {
  return running_library().is_open_mpi() ? read_open_mpi_settings() : read_mpich_settings();
}

SettingMap record_effective_settings() {
  const auto settings = read_library_settings();
  if (!settings) return {};
  SettingMap recorded = remove_secrets_and_bookkeeping(*settings);
  for (const auto& [name, path] : *settings) {
    if (!is_rules_file_setting(name) || !recorded.contains(name)) continue;
    if (const auto contents = read_rules_file(path))
      recorded.emplace(name + " (digest)",
                       fmt::format("{:08x}", std::hash<std::string>{}(*contents) & 0xffffffffU));
  }
  recorded.emplace(kOtherSettings, kDefaultValue);
  return recorded;
}

}  // namespace fabmark

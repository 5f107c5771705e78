#include "probe/ignored_settings.hpp"

#include <algorithm>
#include <filesystem>

#include "comm/control_variables.hpp"
#include "comm/mca_variables.hpp"
#include "model/hazard_kinds.hpp"
#include "probe/open_mpi_layer.hpp"
#include "probe/rules_file.hpp"

namespace fabmark {
namespace {

constexpr std::string_view kMcaPrefix = "OMPI_MCA_";
constexpr const char* kTunedPrefix = "OMPI_MCA_coll_tuned_";
constexpr const char* kTunedRulesFile = "OMPI_MCA_coll_tuned_dynamic_rules_filename";

// Empty if `name` is not set.
std::string get_setting(const SettingMap& settings, const std::string& name) {
  const auto entry = settings.find(name);
  return entry != settings.end() ? entry->second : "";
}

bool selects_tuned_algorithm(const SettingMap::value_type& setting) {
  const auto& [name, value] = setting;
  return name.starts_with(kTunedPrefix) && value != "0" && value != "ignore" && !value.empty() &&
         (name.ends_with("_algorithm") || name == kTunedRulesFile);
}

std::optional<Hazard> check_tuned_rules_file(const SettingMap& settings, const Library& library) {
  const std::string path = get_setting(settings, kTunedRulesFile);
  // Version 6 has another reader.
  if (std::error_code error; library.major >= 6 || !std::filesystem::is_regular_file(path, error))
    return std::nullopt;
  const auto text = read_rules_file(path);
  if (!text) return std::nullopt;
  const auto collectives = parse_tuned_rules(*text, library);
  if (!collectives) {
    return Hazard{std::string(hazard::kInvalidRulesFile),
                  {},
                  {{"setting", kTunedRulesFile}, {"error", collectives.error()}}};
  }
  for (const std::string& collective : *collectives) {
    const auto forced = settings.find(kTunedPrefix + collective + "_algorithm");
    if (forced == settings.end() || !selects_tuned_algorithm(*forced)) continue;
    // Version 4 consults the file first, and version 5 the forced algorithm.
    const bool file_has_precedence = library.major < 5;
    return Hazard{std::string(hazard::kOverriddenSetting),
                  {},
                  {{"setting", file_has_precedence ? forced->first : kTunedRulesFile},
                   {"override", file_has_precedence ? kTunedRulesFile : forced->first},
                   {"collective", collective}}};
  }
  return std::nullopt;
}

// Only the settings that select algorithms are checked. Others can belong to a component that is loaded
// later, or be alternative names that MPI_T does not list.
std::optional<Hazard> find_unknown_setting(const SettingMap& environment, const Library& library) {
  const auto is_unknown = [&](const SettingMap::value_type& setting) {
    const std::string& name = setting.first;
    if (library.is_open_mpi())
      return name.starts_with(kTunedPrefix) && !read_mca_variable(name.substr(kMcaPrefix.size()));
    return library.family == Family::mpich && name.starts_with("MPIR_CVAR_") &&
           (name.ends_with("_ALGORITHM") || is_rules_file_setting(name)) &&
           ControlVariables().is_unknown(name);
  };
  const auto unknown = std::ranges::find_if(environment, is_unknown);
  if (unknown == environment.end()) return std::nullopt;
  return Hazard{std::string(hazard::kUnknownSetting), {}, {{"setting", unknown->first}}};
}

}  // namespace

std::vector<Hazard> find_ignored_algorithm_settings(const SettingMap& settings, const Library& library) {
  std::vector<Hazard> hazards;
  if (is_mca_true(get_setting(settings, "OMPI_MCA_coll_tuned_use_dynamic_rules"))) {
    if (auto hazard = check_tuned_rules_file(settings, library)) hazards.push_back(*std::move(hazard));
  } else if (const auto setting = std::ranges::find_if(settings, selects_tuned_algorithm);
             setting != settings.end()) {
    hazards.push_back({std::string(hazard::kNoDynamicRules), {}, {{"setting", setting->first}}});
  }
  if (!get_setting(settings, "OMPI_MCA_coll_han_dynamic_rules_filename").empty() &&
      !is_mca_true(get_setting(settings, "OMPI_MCA_coll_han_use_dynamic_file_rules"))) {
    hazards.push_back({std::string(hazard::kNoHanFileRules)});
  }
  return hazards;
}

std::optional<Hazard> find_unreadable_rules_file(const SettingMap& settings, const Library& library,
                                                 std::string_view host) {
  for (const auto& [name, path] : settings) {
    if (!is_rules_file_setting(name) || path.empty() || name.starts_with(kMcaPrefix) != library.is_open_mpi())
      continue;
    // The path is left out, since it has not passed the filter for secrets.
    if (const auto contents = read_rules_file(path); !contents) {
      return Hazard{std::string(hazard::kUnreadableRulesFile),
                    {},
                    {{"setting", name}, {"host", std::string(host)}, {"error", contents.error()}}};
    }
  }
  return std::nullopt;
}

std::vector<Hazard> ignored_settings(const Circumstances& run) {
  const Library library = Library::named(run.library);
  std::vector<Hazard> hazards;
  if (library.is_open_mpi()) {
    hazards = find_ignored_algorithm_settings(read_library_settings().value_or(run.settings), library);
    // With pml ucx alone, the btl framework may not be open. Lists that exclude a btl are the standard
    // advice.
    std::string btl = get_setting(run.effective_settings, "OMPI_MCA_btl");
    if (btl.empty()) btl = get_setting(run.settings, "OMPI_MCA_btl");
    if (!btl.empty() && !btl.starts_with('^') && uses_pml("ucx"))
      hazards.push_back({std::string(hazard::kBtlUnderUcx), {}, {{"value", btl}}});
  }
  // MPICH's effective settings are its environment, with its configuration file added.
  if (auto hazard =
          find_unknown_setting(library.is_open_mpi() ? run.settings : run.effective_settings, library))
    hazards.push_back(*std::move(hazard));
  return hazards;
}

}  // namespace fabmark

#include "render/circumstances.hpp"

#include <fmt/format.h>

#include "model/circumstances.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

std::string describe_hosts(const Circumstances& run) {
  std::vector<std::string> names;
  for (const auto& host : run.hosts()) names.push_back(host.first);
  return names.empty() ? "" : fmt::format("{} ({})", describe_placement(run), first_few(names, ", "));
}

std::string describe_settings(const Circumstances& run) {
  std::vector<std::string> settings;
  settings.reserve(run.settings.size());
  for (const auto& [name, value] : run.settings) settings.push_back(fmt::format("{}={}", name, value));
  return first_few(settings, " ");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> summarise(const Circumstances& circumstances) {
  std::vector<std::pair<std::string, std::string>> lines{
      {"tool", circumstances.tool + (circumstances.started.empty() ? "" : ", " + circumstances.started)},
      {"library", circumstances.library},
      {"hosts", describe_hosts(circumstances)},
      {"binding", describe_binding(circumstances)},
      {"gpus", describe_gpus(circumstances)},
      {"settings", describe_settings(circumstances)},
  };
  lines.insert(lines.begin() + 2, circumstances.versions.begin(), circumstances.versions.end());
  std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
  return lines;
}

}  // namespace fabmark

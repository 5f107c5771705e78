#include "model/circumstances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {

std::string describe_placement(const Circumstances& run) {
  std::vector<int> counts;
  for (const auto& host : run.hosts()) counts.push_back(host.second);
  if (counts.empty()) return "";
  const auto [fewest, most] = std::ranges::minmax_element(counts);
  return fmt::format("{} on {}, {} a host", counted(std::ssize(run.ranks), "rank"),
                     counted(std::ssize(counts), "host"),
                     *fewest == *most ? fmt::to_string(*most) : fmt::format("{} to {}", *fewest, *most));
}

std::string describe_binding(const Circumstances& run) {
  if (run.ranks.empty() || run.ranks.front().cpus.empty()) return "";
  // Several ranks of a host with one mask of several CPUs migrate within it.
  const std::string& first_mask = run.ranks.front().cpus;
  const bool has_common_mask =
      std::ranges::all_of(run.ranks, [&](const RankPlace& rank) { return rank.cpus == first_mask; });
  const bool is_unbound = std::ranges::none_of(run.ranks, &RankPlace::bound);
  if (has_common_mask && (is_unbound || (run.ranks.size() > run.hosts().size() &&
                                         first_mask.find_first_of(",-") != std::string::npos)))
    return "none, within CPUs " + first_mask;
  if (is_unbound) return "none";
  std::vector<std::string> masks;
  masks.reserve(run.ranks.size());
  for (const RankPlace& place : run.ranks) masks.push_back(place.cpus);
  return "CPUs by rank: " + first_few(masks, " | ");
}

std::string describe_effective_setting(const Circumstances& run, const std::string& name) {
  const auto setting = run.effective_settings.find(name);
  if (setting != run.effective_settings.end()) return setting->second.empty() ? "(empty)" : setting->second;
  return run.effective_settings.contains(kOtherSettings) ? kDefaultValue : "";
}

std::string describe_gpus(const Circumstances& run) {
  std::map<std::string, std::set<std::string>> by_name;
  for (const RankPlace& place : run.ranks) {
    if (!place.gpu) continue;
    const GpuPlace& gpu = *place.gpu;
    // A log gives no UUID.
    by_name[gpu.name].insert(gpu.uuid.empty() ? place.host + gpu.pci_address : gpu.uuid);
  }
  std::vector<std::string> kinds;
  kinds.reserve(by_name.size());
  for (const auto& [name, devices] : by_name) kinds.push_back(fmt::format("{} x {}", devices.size(), name));
  return first_few(kinds, ", ");
}

}  // namespace fabmark

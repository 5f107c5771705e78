#include "measure/failure_diagnosis.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <vector>

namespace fabmark {
namespace {

struct HostStatus {
  std::vector<int> ranks;
  std::vector<int> unresponsive_ranks;
  bool has_responded = false;
  std::string lost_links;
};

std::string join_first_items(const auto& items, std::string_view separator) {
  constexpr std::size_t kMaxItemCount = 8;
  return fmt::format(
      "{}{}", fmt::join(items | std::views::take(kMaxItemCount), separator),
      items.size() > kMaxItemCount ? fmt::format(" and {} more", items.size() - kMaxItemCount) : "");
}

std::string format_rank_list(const std::vector<int>& ranks) {
  return (ranks.size() == 1 ? "rank " : "ranks ") + join_first_items(ranks, ", ");
}

std::optional<FailureDiagnosis> merge_diagnoses(const std::vector<FailureDiagnosis>& diagnoses) {
  if (diagnoses.empty()) return std::nullopt;
  if (diagnoses.size() == 1) return diagnoses.front();
  return FailureDiagnosis{
      join_first_items(diagnoses | std::views::transform(&FailureDiagnosis::description), "; ")};
}

}  // namespace

std::optional<FailureDiagnosis> diagnose_failure(std::span<const RankStatus> statuses, int reporter_rank) {
  std::map<std::string, HostStatus> hosts;
  for (int rank = 0; rank < std::ssize(statuses); ++rank) {
    const RankStatus& status = statuses[rank];
    HostStatus& host = hosts[status.host];
    host.ranks.push_back(rank);
    if (status.state == RankStatus::State::unresponsive) host.unresponsive_ranks.push_back(rank);
    host.has_responded |= status.state == RankStatus::State::responsive;
    if (!status.lost_links.empty()) host.lost_links = status.lost_links;
  }

  const std::string& reporter_host = statuses[reporter_rank].host;
  const HostStatus& local = hosts.at(reporter_host);
  const auto all_hosts = std::views::values(hosts);
  const auto unreachable_count = std::ranges::count_if(all_hosts, [](const HostStatus& host) {
    return !host.has_responded && !host.unresponsive_ranks.empty();
  });
  // One isolated host is more likely than the simultaneous failure of all others.
  const bool is_isolated = std::ranges::count(all_hosts, true, &HostStatus::has_responded) == 1 &&
                           unreachable_count >= (local.lost_links.empty() ? 2 : 1);
  if (is_isolated && local.lost_links.empty()) {
    return FailureDiagnosis{
        fmt::format("host {} ({}) cannot reach any other host", reporter_host, format_rank_list(local.ranks)),
        reporter_host, local.ranks.front()};
  }

  std::vector<FailureDiagnosis> diagnoses;
  for (const auto& [name, host] : hosts) {
    const std::vector<int>& silent_ranks = host.unresponsive_ranks;
    if (!host.lost_links.empty()) {
      diagnoses.push_back(
          {fmt::format("{} went down on host {} ({})", host.lost_links, name, format_rank_list(host.ranks)),
           name, host.ranks.front()});
    } else if (!is_isolated && !silent_ranks.empty()) {
      diagnoses.push_back(
          {host.has_responded
               ? fmt::format("no response from {} on host {}", format_rank_list(silent_ranks), name)
               : fmt::format("no response from host {} ({})", name, format_rank_list(silent_ranks)),
           name, silent_ranks.front()});
    }
  }
  return merge_diagnoses(diagnoses);
}

}  // namespace fabmark

#include "analysis/link_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace fabmark {
namespace {

// One direction of one host's port.
struct PortSide {
  int host;
  bool sends;
  int links;
  std::vector<const Link*> slow;

  double slow_share() const { return static_cast<double>(slow.size()) / links; }
};

// A bad port slows all its links. Where only most are slow, the cause is further in, such as an uplink.
std::vector<PortSide> slow_port_sides(const LinkRanking& ranking, const std::vector<const Link*>& slow) {
  std::map<std::pair<int, bool>, PortSide> by_end;
  const auto at = [&](const Link* link, bool sends) -> PortSide& {
    const int host = sends ? link->from : link->to;
    return by_end.try_emplace({host, !sends}, PortSide{host, sends}).first->second;
  };
  for (const bool sends : {true, false}) {
    for (const Link* link : ranking.all()) ++at(link, sends).links;
    for (const Link* link : slow) at(link, sends).slow.push_back(link);
  }
  std::vector<PortSide> sides;
  for (const auto& [end, side] : by_end) {
    if (side.slow_share() > 0.8) sides.push_back(side);
  }
  std::ranges::stable_sort(
      sides, [](const PortSide& a, const PortSide& b) { return a.slow_share() > b.slow_share(); });
  return sides;
}

// A round trip uses both directions, so a slow latency that only one of them shows was chance.
std::vector<const Link*> believable_slow_links(const LinkRanking& ranking) {
  std::vector<const Link*> slow(ranking.slow().begin(), ranking.slow().end());
  if (ranking.figure() != LinkFigure::latency || slow.empty()) return slow;
  std::set<std::pair<int, int>> quick;
  for (const Link* link : std::span(ranking.all()).subspan(slow.size())) quick.emplace(link->from, link->to);
  std::erase_if(slow, [&](const Link* link) { return quick.contains({link->to, link->from}); });
  return slow;
}

}  // namespace

std::vector<LinkFault> link_faults(const LinkRanking& ranking) {
  const std::vector<const Link*> slow = believable_slow_links(ranking);
  if (slow.empty()) return {};
  const auto is_worse = [&](const Link* a, const Link* b) {
    return ranking.slowness(*a) > ranking.slowness(*b);
  };
  const bool is_round_trip = ranking.figure() == LinkFigure::latency;
  std::set<const Link*> explained;
  std::map<int, LinkFault> by_host;
  for (const PortSide& side : slow_port_sides(ranking, slow)) {
    std::vector<const Link*> own = side.slow;
    std::erase_if(own, [&](const Link* link) { return explained.contains(link); });
    const auto witness = std::ranges::find_if(own, &Link::alone);
    if (own.size() < 2 || witness == own.end()) continue;
    LinkFault& fault = by_host[side.host];
    fault.host = side.host;
    fault.sends |= side.sends || is_round_trip;
    fault.receives |= !side.sends || is_round_trip;
    if (side.sends || fault.witness == nullptr) fault.witness = *witness;
    fault.links.insert(fault.links.end(), side.slow.begin(), side.slow.end());
    std::ranges::stable_sort(fault.links, is_worse);
    explained.insert(own.begin(), own.end());
  }

  std::vector<LinkFault> faults;
  faults.reserve(by_host.size());
  for (const auto& [host, fault] : by_host) faults.push_back(fault);
  std::ranges::stable_sort(
      faults, [&](const LinkFault& a, const LinkFault& b) { return is_worse(a.witness, b.witness); });
  std::set<std::pair<int, int>> told;
  for (const Link* link : slow) {
    if (!link->alone || explained.contains(link)) continue;
    const bool is_told =
        told.contains({link->to, link->from}) || by_host.contains(link->from) || by_host.contains(link->to);
    if (is_round_trip && is_told) continue;
    told.emplace(link->from, link->to);
    faults.push_back({{link}, link});
  }
  return faults;
}

std::string describe(const LinkFault& fault, const std::vector<std::pair<std::string, int>>& hosts) {
  if (!fault.host)
    return fmt::format("{} to {}", hosts[fault.witness->from].first, hosts[fault.witness->to].first);
  return hosts[*fault.host].first + (!fault.receives ? " sending" : !fault.sends ? " receiving" : "");
}

}  // namespace fabmark

#include "comm/interfaces.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <system_error>

#include "model/error.hpp"

namespace fabmark {
namespace {

constexpr int kEthernetMtu = 1500;

int interface_number(std::string_view label, std::string_view property, int otherwise) {
  int value = 0;
  std::ifstream(fmt::format("/sys/class/net/{}/{}", label.substr(0, label.find(':')), property)) >> value;
  return value > 0 ? value : otherwise;
}

std::uint32_t ipv4_of(const sockaddr* address) {
  return reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr;
}

// Each rank's first interface that passes `test`, up to the first rank that has none.
std::vector<NetworkInterface> interfaces_that(std::span<const HostInterfaces> ranks, auto test) {
  std::vector<NetworkInterface> found;
  for (const HostInterfaces& host : ranks) {
    const auto all = host.all();
    const auto match = std::ranges::find_if(all, test);
    if (match == all.end()) break;
    found.push_back(*match);
  }
  return found;
}

// A bridge for containers has the same address on every host, and leads to no other.
bool joins_all_hosts(std::span<const HostInterfaces> ranks, std::span<const NetworkInterface> chosen) {
  if (chosen.size() < ranks.size()) return false;
  std::map<std::uint32_t, const HostInterfaces*> owners;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (*owners.emplace(chosen[rank].address, &ranks[rank]).first->second != ranks[rank]) return false;
  }
  return true;
}

std::vector<NetworkInterface> fastest_shared_subnet(std::span<const HostInterfaces> ranks) {
  std::vector<NetworkInterface> best;
  for (const NetworkInterface& first : ranks.front().all()) {
    const auto chosen = interfaces_that(ranks, [&](const NetworkInterface& one) {
      return !one.is_loopback && one.mask == first.mask && ((one.address ^ first.address) & one.mask) == 0;
    });
    if (joins_all_hosts(ranks, chosen) && (best.empty() || first.megabits > best.front().megabits))
      best = chosen;
  }
  if (best.empty())
    throw UsageError("the hosts share no IPv4 subnet for multicast; choose with --multicast-interface");
  return best;
}

}  // namespace

HostInterfaces HostInterfaces::of_this_process() {
  HostInterfaces host;
  gethostname(host.host_name.data(), host.host_name.size() - 1);
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) throw std::system_error(errno, std::generic_category(), "getifaddrs");
  for (const ifaddrs* one = list; one != nullptr && host.count < host.slots.size(); one = one->ifa_next) {
    const auto has = [&](unsigned flags) { return (one->ifa_flags & flags) != 0; };
    if (one->ifa_addr == nullptr || one->ifa_addr->sa_family != AF_INET) continue;
    if (!has(IFF_RUNNING) || !has(IFF_MULTICAST | IFF_LOOPBACK)) continue;
    const std::string_view label = one->ifa_name;
    NetworkInterface& slot = host.slots.at(host.count++);
    slot = {.address = ipv4_of(one->ifa_addr),
            .mask = ipv4_of(one->ifa_netmask),
            .mtu = interface_number(label, "mtu", kEthernetMtu),
            .megabits = interface_number(label, "speed", 0),
            .is_loopback = has(IFF_LOOPBACK)};
    label.copy(slot.label.data(), slot.label.size() - 1);
  }
  freeifaddrs(list);
  return host;
}

std::vector<NetworkInterface> choose_interfaces(std::span<const HostInterfaces> ranks,
                                                std::string_view wanted) {
  const bool is_named = wanted != kSharedInterface;
  if (!is_named && std::ranges::count(ranks, ranks.front()) < std::ssize(ranks))
    return fastest_shared_subnet(ranks);
  auto chosen = interfaces_that(
      ranks, [&](const NetworkInterface& one) { return is_named ? one.name() == wanted : one.is_loopback; });
  if (chosen.size() < ranks.size()) {
    throw UsageError("{} has no interface {} that is up, with an IPv4 address and multicast",
                     ranks[chosen.size()].host_name.data(), is_named ? wanted : "lo");
  }
  return chosen;
}

}  // namespace fabmark

#include "system/network_state.hpp"

#include <ifaddrs.h>
#include <net/if.h>

#include <filesystem>
#include <fstream>
#include <memory>

namespace fabmark {
namespace {

void for_each_running_ipv4_interface(const auto& visit) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr != nullptr && entry->ifa_addr->sa_family == AF_INET &&
        (entry->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING) {
      visit(*entry);
    }
  }
}

}  // namespace

std::vector<in_addr_t> get_host_addresses() {
  std::vector<in_addr_t> addresses;
  for_each_running_ipv4_interface([&](const ifaddrs& entry) {
    addresses.push_back(reinterpret_cast<const sockaddr_in*>(entry.ifa_addr)->sin_addr.s_addr);
  });
  return addresses;
}

std::set<std::string> get_active_network_links() {
  using std::filesystem::directory_iterator;
  constexpr int kPortActive = 4;  // IB_PORT_ACTIVE
  std::set<std::string> names;
  for_each_running_ipv4_interface([&](const ifaddrs& entry) { names.insert(entry.ifa_name); });
  std::error_code ignored;
  for (const auto& device : directory_iterator("/sys/class/infiniband", ignored)) {
    for (const auto& port : directory_iterator(device.path() / "ports", ignored)) {
      if (int state = 0; std::ifstream(port.path() / "state") >> state && state == kPortActive)
        names.insert(device.path().filename().string() + ":" + port.path().filename().string());
    }
  }
  return names;
}

}  // namespace fabmark

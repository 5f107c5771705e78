#include "probe/traffic.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <linux/tcp.h>
#include <netdb.h>

#include <array>
#include <fstream>
#include <sstream>

#include "model/text.hpp"
#include "probe/adapters.hpp"

namespace fabmark {
namespace {

// Empty unless it is an IP address.
std::string address_text(const sockaddr* address) {
  if (address == nullptr || (address->sa_family != AF_INET && address->sa_family != AF_INET6)) return "";
  std::array<char, NI_MAXHOST> text{};
  const socklen_t length = address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  getnameinfo(address, length, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  constexpr std::string_view kIpv4InIpv6 = "::ffff:";
  const std::string_view whole = text.data();
  return std::string(whole.substr(whole.starts_with(kIpv4InIpv6) ? kIpv4InIpv6.size() : 0));
}

std::string end_of(int socket, decltype(&getsockname) ask) {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  return ask(socket, address, &length) == 0 ? address_text(address) : "";
}

std::map<std::string, std::string> interfaces_by_address() {
  std::map<std::string, std::string> owners;
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return owners;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    // An alias is listed as "eth0:1".
    owners.emplace(address_text(entry->ifa_addr), split(entry->ifa_name, ':').front());
  }
  freeifaddrs(first);
  owners.erase("");
  return owners;
}

BytesByName received_on_sockets() {
  auto owners = interfaces_by_address();
  const auto is_own = [&](const std::string& address) {
    return address.starts_with("127.") || owners.contains(address);
  };
  BytesByName received;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unreadable)) {
    const int socket = to_number<int>(entry.path().filename().string()).value_or(-1);
    tcp_info counts{};
    socklen_t length = sizeof counts;
    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &counts, &length) != 0) continue;
    // What a host sends to any address of its own goes through the loopback interface.
    const auto owner = owners.find(end_of(socket, getsockname));
    const std::string name = is_own(end_of(socket, getpeername)) ? std::string(kLoopback)
                             : owner != owners.end()             ? owner->second
                                                                 : "";
    received[name] += counts.tcpi_bytes_received;
  }
  return received;
}

BytesByName received_on_interfaces() {
  BytesByName received;
  std::ifstream table("/proc/net/dev");
  for (std::string line; std::getline(table, line);) {
    const auto sides = split(line, ':');
    if (sides.size() == 2) std::istringstream(std::string(sides[1])) >> received[std::string(sides[0])];
  }
  return received;
}

BytesByName growth(BytesByName counts, const BytesByName& earlier) {
  for (auto& [name, bytes] : counts) {
    if (const auto before = earlier.find(name); before != earlier.end())
      bytes -= std::min(bytes, before->second);
  }
  return counts;
}

}  // namespace

Traffic Traffic::so_far(const std::filesystem::path& sysfs) {
  Traffic traffic{.tcp = received_on_sockets(), .interfaces = received_on_interfaces()};
  for (const RdmaPort& port : active_rdma_ports(sysfs)) {
    if (port.received_bytes) traffic.rdma[port.name] = *port.received_bytes;
  }
  return traffic;
}

Traffic Traffic::since(const Traffic& earlier) const {
  return {growth(tcp, earlier.tcp), growth(interfaces, earlier.interfaces), growth(rdma, earlier.rdma)};
}

}  // namespace fabmark

#include "probe/transport.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/path_words.hpp"
#include "model/text.hpp"
#include "probe/adapters.hpp"

namespace fabmark {
namespace {

// Shares of the payload. Whatever carries it counts all of it, and headers besides.
constexpr double kMostOfIt = 0.9;
constexpr double kSomeOfIt = 0.1;

std::uint64_t total_bytes(const BytesByName& counts) {
  std::uint64_t total = 0;
  for (const auto& [name, bytes] : counts) total += bytes;
  return total;
}

bool reaches(std::uint64_t bytes, double share, const Sighting& seen) {
  return static_cast<double>(bytes) >= share * static_cast<double>(seen.payload);
}

std::vector<std::string> carriers(const BytesByName& counts, const Sighting& seen) {
  std::vector<std::string> names;
  for (const auto& [name, bytes] : counts) {
    if (!name.empty() && reaches(bytes, kSomeOfIt, seen)) names.push_back(name);
  }
  return names;
}

// Within one host, IP traffic can only take the loopback interface.
std::uint64_t ip_bytes(const Sighting& seen) {
  BytesByName counts = seen.during.interfaces;
  std::erase_if(counts, [&](const auto& count) { return !seen.across_hosts && count.first != kLoopback; });
  return total_bytes(counts);
}

void describe_tcp(const Sighting& seen, const std::filesystem::path& sysfs, Path& path) {
  const std::vector<std::string> names = carriers(seen.during.tcp, seen);
  path.transport = transport::kTcp;
  path.interface = first_few(names, ", ");
  if (names.size() != 1) return;
  const Interface interface = interface_named(sysfs, names.front());
  path.rated_mb_s = interface.rated_mb_s;
  if (interface.is_infiniband) path.evidence[evidence::kLinkLayer] = "InfiniBand";
}

void describe_rdma(const Sighting& seen, const std::vector<RdmaPort>& ports, Path& path) {
  const std::vector<std::string> names = carriers(seen.during.rdma, seen);
  path.transport = transport::kRdma;
  path.interface = first_few(names, ", ");
  const auto used = std::ranges::find(ports, path.interface, &RdmaPort::name);
  if (used == ports.end()) return;
  path.evidence[evidence::kLinkLayer] = used->link_layer;
  // Large messages may be spread over further ports of the kind, and within a host they cross no cable.
  if (seen.across_hosts && std::ranges::count(ports, used->link_layer, &RdmaPort::link_layer) == 1)
    path.rated_mb_s = used->rated_mb_s;
}

// Why the counts prove neither RDMA nor shared memory, for bytes that TCP did not carry; empty if they do.
std::string doubt_about(const Sighting& seen, const std::vector<RdmaPort>& ports) {
  if (reaches(total_bytes(seen.during.tcp), kSomeOfIt, seen))
    return "they counted too many for any other transport";
  if (needs_idle_count(seen)) {
    return reaches(total_bytes(seen.idle.rdma), kSomeOfIt, seen) ? "other traffic keeps the RDMA ports busy"
                                                                 : "";
  }
  const auto uncounted = std::ranges::find_if(ports, [](auto& port) { return !port.received_bytes; });
  if (uncounted != ports.end()) return fmt::format("RDMA port {} has no byte counter", uncounted->name);
  if (reaches(ip_bytes(seen), kMostOfIt, seen))
    return "a network interface received as many, perhaps for another process";
  return seen.share_memory ? "" : "no RDMA port counted them and the ranks share no memory";
}

}  // namespace

bool needs_idle_count(const Sighting& seen) {
  return reaches(total_bytes(seen.during.rdma), kMostOfIt, seen);
}

Path identify_transport(const Sighting& seen, const std::filesystem::path& sysfs) {
  const std::vector<RdmaPort> ports = active_rdma_ports(sysfs);
  Path path{.across_hosts = seen.across_hosts};
  path.evidence[evidence::kPayloadBytes] = fmt::to_string(seen.payload);
  path.evidence[evidence::kTcpBytes] = fmt::to_string(total_bytes(seen.during.tcp));
  path.evidence[evidence::kInterfaceBytes] = fmt::to_string(ip_bytes(seen));
  if (!seen.during.rdma.empty())
    path.evidence[evidence::kRdmaBytes] = fmt::to_string(total_bytes(seen.during.rdma));
  if (!ports.empty() && seen.peer_has_rdma) {
    std::vector<std::string> names(ports.size());
    std::ranges::transform(ports, names.begin(), &RdmaPort::name);
    path.evidence[evidence::kActiveRdmaPorts] = first_few(names, ", ");
  }

  // TCP comes first, because IP over InfiniBand moves the port's counter too.
  if (reaches(total_bytes(seen.during.tcp), kMostOfIt, seen)) {
    describe_tcp(seen, sysfs, path);
  } else if (const std::string doubt = doubt_about(seen, ports); !doubt.empty()) {
    path.transport = transport::kUnknown;
    path.evidence[evidence::kDoubt] = doubt;
  } else if (needs_idle_count(seen)) {
    describe_rdma(seen, ports, path);
  } else {
    path.transport = transport::kSharedMemory;
  }
  return path;
}

}  // namespace fabmark

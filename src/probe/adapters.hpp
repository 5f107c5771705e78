#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What sysfs says of this host's network adapters. `sysfs` is where it is mounted.
namespace fabmark {

struct RdmaPort {
  std::string name;        // "mlx5_0:1"
  std::string link_layer;  // "InfiniBand" or "Ethernet"
  std::optional<double> rated_mb_s;
  std::optional<std::uint64_t> received_bytes;  // by every process of the host
};

// In order of their names.
std::vector<RdmaPort> active_rdma_ports(const std::filesystem::path& sysfs);

struct Interface {
  bool is_infiniband = false;
  std::optional<double> rated_mb_s;
};

Interface interface_named(const std::filesystem::path& sysfs, const std::string& name);

}  // namespace fabmark

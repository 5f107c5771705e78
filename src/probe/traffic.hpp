#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace fabmark {

inline constexpr std::string_view kLoopback = "lo";

using BytesByName = std::map<std::string, std::uint64_t>;

// Bytes received, as the kernel counts them.
struct Traffic {
  BytesByName tcp;         // on this process's own sockets, by the interface that has their address
  BytesByName interfaces;  // by every process
  BytesByName rdma;        // by every process, on the active ports that have a counter

  static Traffic so_far(const std::filesystem::path& sysfs);
  Traffic since(const Traffic& earlier) const;
};

}  // namespace fabmark

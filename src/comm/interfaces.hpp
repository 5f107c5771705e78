#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace fabmark {

// One IPv4 address of a network interface. Plain bytes, so that it can be sent.
struct NetworkInterface {
  std::array<char, 16> label{};
  std::uint32_t address = 0;  // both in the network's byte order
  std::uint32_t mask = 0;
  int mtu = 0;
  int megabits = 0;  // zero if unknown
  bool is_loopback = false;

  std::string_view name() const { return label.data(); }
  bool operator==(const NetworkInterface&) const = default;
};

// The interfaces that are up and can carry multicast, as one rank sees them. Ranks on a host see the same.
struct HostInterfaces {
  std::array<char, 65> host_name{};
  std::array<NetworkInterface, 32> slots{};
  std::size_t count = 0;

  std::span<const NetworkInterface> all() const { return std::span(slots).first(count); }
  bool operator==(const HostInterfaces&) const = default;

  static HostInterfaces of_this_process();
};

inline constexpr std::string_view kSharedInterface = "auto";

// Each rank's interface called `wanted`. For kSharedInterface, loopback if there is one host, or else the
// fastest subnet in which each host has an address of its own. Throws UsageError.
std::vector<NetworkInterface> choose_interfaces(std::span<const HostInterfaces> ranks,
                                                std::string_view wanted);

}  // namespace fabmark

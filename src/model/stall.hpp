#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fabmark {

// The values of Stall::cause.
namespace stall_cause {
inline constexpr std::string_view kLibrary = "library";  // or the network, with no retransmission to show it
inline constexpr std::string_view kNetwork = "network";  // TCP retransmitted
inline constexpr std::string_view kMachine = "machine";  // a rank was off its CPU
}  // namespace stall_cause

// Fewer stalls than this can be chance.
inline constexpr int kMinRecurringStallCount = 3;

// Operations of one point that took far longer than the others. docs/result-format.md defines each field.
struct Stall {
  std::string cause;
  std::uint64_t count = 0;
  double length_us = 0;
  double frequency = 0;
  double off_cpu_us = 0;
  std::uint64_t context_switches = 0;
  std::uint64_t tcp_retransmissions = 0;

  // Whether it is a property of the library or the network, which another launch would show too.
  bool is_recurring() const { return cause != stall_cause::kMachine && count >= kMinRecurringStallCount; }
  bool operator==(const Stall&) const = default;
};

}  // namespace fabmark

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What the probes saw, from which the findings are made. docs/result-format.md defines each field.
namespace fabmark {

// Where sends stop completing without a matching receive.
struct EagerLimit {
  std::string mode;                    // "blocking" or "nonblocking"
  std::optional<std::uint64_t> bytes;  // the largest eager size; empty if none was found
  std::uint64_t searched_up_to = 0;
  std::optional<double> time_below_us;  // latency at `bytes`
  std::optional<double> time_above_us;  // and at one byte more

  bool operator==(const EagerLimit&) const = default;
};

// Between rank 0 and one other: a neighbour on its host, or a rank on another.
struct Path {
  int peer = 0;
  bool across_hosts = false;
  std::string transport;  // "shared-memory", "tcp", "rdma" or "unknown"
  std::string interface;
  std::optional<double> rated_mb_s;
  std::optional<double> zero_byte_latency_us;
  std::vector<EagerLimit> eager_limits;
  std::map<std::string, std::string> evidence;  // what else was counted or read, by name

  bool operator==(const Path&) const = default;
};

// Something on some ranks' host or in their settings that can spoil a run.
struct Hazard {
  std::string kind;
  std::vector<int> ranks;
  std::map<std::string, std::string> facts;

  bool operator==(const Hazard&) const = default;
};

// One direction between two hosts.
struct Link {
  int from = 0;  // positions in Circumstances::hosts()
  int to = 0;
  std::optional<double> latency_us;
  std::optional<double> bandwidth_mb_s;
  bool alone = false;  // measured again while no other link was in use

  bool operator==(const Link&) const = default;
};

}  // namespace fabmark

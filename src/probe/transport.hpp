#pragma once

#include "model/evidence.hpp"
#include "probe/traffic.hpp"

namespace fabmark {

// What was seen on rank 0 while a peer sent it a known number of bytes.
struct Sighting {
  std::uint64_t payload = 0;
  Traffic during;
  Traffic idle;  // for as long again, with nothing sent
  bool across_hosts = false;
  bool share_memory = false;  // both ranks map one segment
  bool peer_has_rdma = false;
};

// Whether counters that other processes move too could have carried the payload, so that `idle` matters.
bool needs_idle_count(const Sighting& seen);

// A path with its transport, interface, rating and the evidence for them.
Path identify_transport(const Sighting& seen, const std::filesystem::path& sysfs);

}  // namespace fabmark

#pragma once

#include "comm/world.hpp"
#include "probe/placement.hpp"

namespace fabmark {

// Probes the paths from rank 0 to a rank on another host and to a neighbour on its own. Every rank makes the
// calls, and only rank 0 gets the paths.
class PathProbes {
 public:
  PathProbes(const World& world, const Placement& placement);

  // Sends only small messages. The ranks that take no part nap until it ends.
  std::vector<Path> find_transports();

  // The same paths with their eager limits and latencies. It sends large messages, which can crash a library,
  // so it belongs after the measuring. The ranks that take no part return at once.
  std::vector<Path> find_protocols();

 private:
  bool takes_part_with(int peer) const { return world_.rank() == 0 || world_.rank() == peer; }
  bool is_across_hosts(int peer) const { return placement_[peer].host() != placement_[0].host(); }
  bool shares_core_with(int peer) const { return !placement_.sharing_cores(std::array{0, peer}).empty(); }
  Waiting waiting_with(int peer) const { return shares_core_with(peer) ? Waiting::yield : Waiting::spin; }

  const World& world_;
  const Placement& placement_;
  std::vector<int> peers_;  // the one on another host first
  std::vector<Path> paths_;
};

}  // namespace fabmark

#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "comm/world.hpp"
#include "model/result.hpp"
#include "probe/placement.hpp"

namespace fabmark {

// Times the machine with no MPI involved: a memory copy on rank 0, and a cache line's round trip between rank
// 0 and a neighbour on its machine. A change in these is a change of machine, not of library.
class ReferenceProbe {
 public:
  // Every rank of the world constructs it.
  ReferenceProbe(const World& world, const Placement& placement);
  ReferenceProbe(const ReferenceProbe&) = delete;
  ReferenceProbe& operator=(const ReferenceProbe&) = delete;
  ~ReferenceProbe();

  // The members of a team call it together. The answer is rank 0's.
  ReferenceSample sample(std::span<const int> team);

 private:
  struct Line;

  double time_copy();
  double time_cache_line();

  int rank_;
  int neighbour_ = 0;
  Line* lines_ = nullptr;  // shared with the neighbour, if there is one
  std::uint64_t serial_ = 0;
  std::vector<std::byte> copied_;
};

}  // namespace fabmark

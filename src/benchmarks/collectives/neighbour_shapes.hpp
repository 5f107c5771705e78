#pragma once

#include "benchmarks/collectives/shapes.hpp"
#include "benchmarks/collectives/topology.hpp"

// The shapes of the neighbourhood collectives.
namespace fabmark::shape {

struct AmongNeighbours {
  static constexpr unsigned traits = 0;
  static constexpr std::array axes{&kOverlapAxis, &kTopologyAxis};
  static Operands operands(const Spec& spec, Venue& venue);
  static std::string obstacle(const Spec& spec, bool takes_counts);
  // What an average rank sends, over the time.
  static Accounting accounting(const Spec& spec);
};

struct NeighbourAllgather : AmongNeighbours {
  static Flow flow(const Spec& spec, bool as_root);
};

struct NeighbourAlltoall : AmongNeighbours {
  static Flow flow(const Spec& spec, bool as_root);
};

}  // namespace fabmark::shape

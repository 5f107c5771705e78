#pragma once

#include <vector>

#include "benchmarks/own_axis.hpp"

// Who is whose neighbour.
namespace fabmark {

extern const OwnAxis kTopologyAxis;

struct GraphEdge {
  int from;
  int to;
};

// In the order of the blocks. A rank may appear more than once.
struct Neighbours {
  std::vector<int> sources;
  std::vector<int> destinations;
};

class Topology {
 public:
  // `stored` is a value of kTopologyAxis.
  Topology(const std::string& stored, int ranks);

  // Why it does not fit this many ranks; empty if it does, which the rest requires.
  std::string misfit() const;

  Neighbours of(int rank) const;
  // For each rank, how many blocks it sends.
  std::vector<int> out_degrees() const;
  // The most blocks that any rank sends or receives.
  int largest_degree() const;
  // Whether every rank receives as many blocks as it sends.
  bool is_balanced() const;

  // The sides of the grid, where MPI's own Cartesian neighbours are meant; otherwise empty.
  std::span<const int> cartesian_sides() const;

 private:
  int shifted(int rank, const std::vector<int>& shift) const;

  int ranks_;
  const std::vector<GraphEdge>* edges_ = nullptr;  // null for a grid
  std::vector<int> sides_;
  int radius_ = 0;
  std::vector<std::vector<int>> shifts_;
};

}  // namespace fabmark

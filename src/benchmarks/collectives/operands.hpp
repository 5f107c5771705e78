#pragma once

#include "benchmarks/counts.hpp"

namespace fabmark {

// The blocks of one buffer of a neighbourhood collective.
struct NeighbourBlocks {
  const int* counts;
  const int* offsets;
  const MPI_Aint* byte_offsets;
  const MPI_Datatype* types;
};

// Everything that a collective call can take.
struct Arguments {
  const void* send;
  void* receive;
  int count;  // of this rank's own block, where blocks differ
  MPI_Datatype type;
  const int* counts;
  const int* offsets;
  const int* w_counts;
  const int* w_offsets;
  const MPI_Datatype* w_types;
  NeighbourBlocks out;
  NeighbourBlocks in;
  MPI_Op op;
  int root;
  MPI_Comm comm;
};

// Which argument is MPI_IN_PLACE, when it is asked for.
enum class InPlace { send, send_at_root, receive_at_root };

// One rank's arguments for one point, and the types and arrays that they name.
class Operands {
 public:
  Operands(const Spec& spec, MPI_Comm comm, InPlace in_place);

  // For the v and w forms.
  void divide(const Blocks& blocks);
  // Keeps other arrays alive.
  void hold(std::shared_ptr<const void> arrays) { arrays_ = std::move(arrays); }

  bool is_root(std::uint64_t number) const { return spec_.root_of(number) == spec_.rank; }
  void aim(const Slots& slots, std::uint64_t number);

  Arguments arguments{};

 private:
  Spec spec_;
  InPlace in_place_;
  Count size_;
  std::shared_ptr<const void> arrays_;
};

}  // namespace fabmark

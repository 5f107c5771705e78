#pragma once

#include <vector>

#include "benchmarks/benchmark.hpp"
#include "comm/handles.hpp"

// 64-bit sizes as the int counts that MPI takes.
namespace fabmark {

// One message or block: `count` of `type`.
class Count {
 public:
  explicit Count(const Spec& spec);

  int count;
  MPI_Datatype type;

 private:
  Datatype long_type_;
};

// A buffer divided into one block for each rank, in bytes.
struct Blocks {
  std::vector<std::uint64_t> sizes;
  std::vector<std::uint64_t> offsets;

  // `spec.bytes` each. Uneven ones alternate between a half and one and a half of that, from position
  // `phase`.
  static Blocks each(const Spec& spec, int phase = 0);
  // `spec.bytes` in all.
  static Blocks shares(const Spec& spec);
};

// Blocks as the arrays of the v and w collectives.
class CountArrays {
 public:
  CountArrays(const Spec& spec, const Blocks& blocks);
  static bool can_express(const Spec& spec, const Blocks& blocks);

  MPI_Datatype type;
  std::vector<int> counts;
  std::vector<int> offsets;

  std::vector<MPI_Datatype> w_types;
  std::vector<int> w_counts;
  std::vector<int> w_offsets;

 private:
  std::vector<Datatype> long_types_;
};

}  // namespace fabmark

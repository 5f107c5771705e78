#pragma once

#include <mpi.h>

#include <memory>
#include <span>
#include <string_view>

#include "benchmarks/own_axis.hpp"
#include "measure/plan.hpp"
#include "memory/patterns.hpp"

namespace fabmark {

inline constexpr int kRotatingRoot = -1;

enum class Mode { blocking, nonblocking, persistent };

// One point as one rank of its team sees it.
struct Spec {
  std::uint64_t bytes = 0;
  int ranks = 0;
  int rank = 0;
  int streams = 1;
  const ElementType* type = nullptr;
  const Operator* op = nullptr;
  Mode mode = Mode::blocking;
  int root = 0;
  bool in_place = false;
  bool uneven = false;
  bool after_barrier = false;
  bool validates_all = false;
  bool times_calls_apart = false;
  int window = 1;
  Sides sides;
  bool staged = false;
  bool shares_gpu = false;                                // some ranks of the team do, as NCCL sees it
  std::shared_ptr<const std::vector<int>> on_first_host;  // the team's ranks that share rank 0's
  std::shared_ptr<const OwnValues> own;

  const std::string& value_of(const OwnAxis& axis) const { return own->at(&axis); }

  Memory memory() const { return rank < ranks / 2 ? sides.first : sides.second; }
  int root_of(std::uint64_t number) const {
    return root == kRotatingRoot ? static_cast<int>(number % ranks) : root;
  }
  bool can_be(bool as_root) const { return root == kRotatingRoot || as_root == (root == rank); }

  std::uint64_t elements() const { return bytes / type->size; }
  Reduction reduction() const { return {type, op, ranks}; }
};

template <class Step>
std::unique_ptr<Operation> make_timed(const Spec& spec, Venue& venue) {
  return std::make_unique<TimedStep<Step>>(spec, venue);
}

enum class Grouping { alone, one_pair, pairs, everyone, hosts };

// What a benchmark has besides the axes that all have.
enum Trait : unsigned {
  kSizeless = 1U << 0,
  kWindowed = 1U << 1,
  kCollective = 1U << 2,
  kRooted = 1U << 3,
  kReduces = 1U << 4,
  kInPlace = 1U << 5,
  kCounted = 1U << 6,      // takes a count for each rank
  kEqualShares = 1U << 7,  // the size is divided evenly among the ranks
  kOverwrites = 1U << 8,   // in place, the result replaces the input
  kEveryMode = 1U << 16,   // its own operation heeds `Spec::mode`
  kOneElement = 1U << 17,  // its size is that of the datatype
  kOneSided = 1U << 18,    // a target may take no part, so only a common start keeps it in step
};

struct MessagePattern;

struct Benchmark {
  std::string_view name;
  std::string_view summary;
  Grouping grouping;
  unsigned traits;
  Accounting (*accounting)(const Spec&);
  Flow (*flow)(const Spec&, bool as_root);
  // It has either a pattern, which any layer can carry, or its own operation.
  const MessagePattern* pattern = nullptr;
  std::unique_ptr<Operation> (*make_operation)(const Spec&, Venue&) = nullptr;
  // Why MPI cannot express this point; empty if it can.
  std::string (*obstacle)(const Spec&) = nullptr;
  std::optional<Sides> copies;  // the source and target of a copy within one rank

  OwnAxes axes;
  std::string_view usual_sizes;  // where they are not those of all point-to-point benchmarks or collectives
  // The last word on how a point is measured. It is called on every rank, also outside the team.
  void (*adjust)(Case&, const Spec&) = nullptr;

  const Benchmark* load = nullptr;  // what the ranks that it leaves over run meanwhile

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// One file each.
std::span<const Benchmark> point_to_point_benchmarks();
std::span<const Benchmark> many_partner_benchmarks();
std::span<const Benchmark> partitioned_benchmarks();
std::span<const Benchmark> local_cost_benchmarks();
std::span<const Benchmark> own_launch_benchmarks();
std::span<const Benchmark> link_benchmarks();
std::span<const Benchmark> contention_benchmarks();
std::span<const Benchmark> collective_benchmarks();
std::span<const Benchmark> one_sided_benchmarks();
std::span<const Benchmark> device_copy_benchmarks();

}  // namespace fabmark

#pragma once

#include <array>

#include "benchmarks/benchmark.hpp"

// Several threads of each rank at work in MPI at once.
namespace fabmark {

// How many threads or processes each side of a pair has.
struct Headcount {
  int first;
  int second;

  // "N" or "FIRST:SECOND". Throws UsageError.
  static Headcount parse(std::string_view text);
  std::string both() const;
  int on_side_of(const Spec& spec) const { return spec.rank < spec.ranks / 2 ? first : second; }
};

inline constexpr std::string_view kMultiThreadLatency = "multi-thread-latency";

extern const OwnAxis kThreadsAxis;
inline constexpr std::array<const OwnAxis*, 1> kThreadAxes{&kThreadsAxis};

// What --threads gave, if anything.
std::optional<Headcount> threads_of(const Spec& spec);

// Has this rank run `one` in its number of `threads`, each with buffers of its own, and a communicator too
// unless they are to share the team's.
void spread_over_threads(Case& one, const Spec& spec, Headcount threads, bool share_communicator);

// The mpi layer's `adjust`: with --threads, each thread runs the whole benchmark.
void apply_threads(Case& one, const Benchmark& benchmark, const Spec& spec);

}  // namespace fabmark

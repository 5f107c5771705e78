#include "benchmarks/library_faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "benchmarks/collectives/topology.hpp"
#include "benchmarks/counts.hpp"
#include "comm/handles.hpp"
#include "model/mpich_bugs.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

// In place, the pairwise algorithm ends by copying a rank's block to the start of the same buffer.
bool has_overlapping_result_copy(const Spec& spec) {
  const Blocks blocks = Blocks::shares(spec);
  for (int rank = 1; rank < spec.ranks; ++rank) {
    if (blocks.sizes[rank] > blocks.offsets[rank]) return true;
  }
  return false;
}

std::string find_mpich_bug(const Benchmark& benchmark, const Spec& spec) {
  static const std::string library = library_name();
  const auto describe_bug = [](const mpich_bug::VersionRange& versions, std::string_view symptom) {
    if (!versions.contains(library)) return std::string();
    return fmt::format("MPICH {}.{} {} (fixed in {})", running_library().major, running_library().minor,
                       symptom, fmt::join(versions.fixed, "."));
  };
  // The bug is in the ch4 device.
  if (benchmark.name == "reduce" && spec.mode == Mode::blocking && spec.in_place && spec.root != 0 &&
      spec.bytes > 2 * kKiB && !library.contains("ch3")) {
    return describe_bug(mpich_bug::kInPlaceReduce,
                        "crashes in an in-place reduce of more than 2 KiB to a root other than 0");
  }
  if (benchmark.name == "reduce-scatter" && spec.in_place && spec.bytes >= 512 * kKiB &&
      has_overlapping_result_copy(spec)) {
    return describe_bug(mpich_bug::kInPlaceReduceScatter,
                        "crashes in an in-place reduce-scatter of 512 KiB or more with uneven counts");
  }
  if (benchmark.name == "neighbor-alltoallw" && mpich_bug::kNeighborAlltoallw.contains(library)) {
    const Topology topology(spec.value_of(kTopologyAxis), spec.ranks);
    if (topology.misfit().empty() && !topology.is_balanced())
      return describe_bug(mpich_bug::kNeighborAlltoallw,
                          "loses data in this call where a rank has more sources than destinations");
  }
  if (spec.mode != Mode::persistent) return "";
  if (benchmark.name == "allgather" && std::has_single_bit(static_cast<unsigned>(spec.ranks))) {
    return describe_bug(mpich_bug::kPersistentAllgather,
                        "loses data when it restarts a persistent allgather among a power of two ranks");
  }
  if (benchmark.name == "gather")
    return describe_bug(mpich_bug::kPersistentGather,
                        "delivers stale data or crashes in a persistent gather");
  if (benchmark.name == "scatter")
    return describe_bug(mpich_bug::kPersistentScatter,
                        "delivers stale data or crashes in a persistent scatter");
  return "";
}

}  // namespace

// Each of these also fails in a program of a few lines.
std::string known_library_fault(const Benchmark& benchmark, const Spec& spec) {
  if (running_library().family == Family::mpich) return find_mpich_bug(benchmark, spec);
  if (running_library().is_open_mpi() && running_library().major < 5 && benchmark.name == "window" &&
      spec.streams > 1)
    return "Open MPI 4 mixes up the windows that several streams make at one time";
  // From Open MPI's documentation, not from a trial.
  if (running_library().is_open_mpi() && spec.mode != Mode::blocking && benchmark.has(kCollective) &&
      benchmark.has(kReduces) && !spec.staged && spec.sides.any(is_on_device)) {
    return "Open MPI reduces GPU memory only in blocking calls; see --layer mpi-staged";
  }
  return "";
}

}  // namespace fabmark

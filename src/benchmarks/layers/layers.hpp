#pragma once

#include "benchmarks/benchmark.hpp"

namespace fabmark {

// A way to carry a benchmark's messages.
struct Layer {
  std::string_view name;

  // Why this build or machine cannot run it; empty if it can.
  std::string (*why_unavailable)();
  // Why it cannot carry this point; empty if it can.
  std::string (*obstacle)(const Benchmark&, const Spec&);
  std::unique_ptr<Operation> (*make_operation)(const Benchmark&, const Spec&, Venue&);
  // The pinned memory that this rank needs besides its buffers; null for none.
  std::uint64_t (*staging_bytes)(const Benchmark&, const Spec&, std::uint64_t buffer_bytes) = nullptr;
  std::string (*version)() = nullptr;
  OwnAxes axes;
  void (*adjust)(Case&, const Benchmark&, const Spec&) = nullptr;  // after the benchmark's
  // Why it must not be handed GPU memory; empty if it may. Null for a layer that never hands it on unchecked.
  std::string (*objection_to_gpu)(bool assume_aware) = nullptr;
  bool needs_threads = false;  // MPI_THREAD_MULTIPLE
};

// One file each.
extern const Layer kMpiLayer;
extern const Layer kStagedLayer;
extern const Layer kNcclLayer;
extern const Layer kMulticastLayer;
extern const Layer kUcxLayer;
extern const Layer kMpiCoroLayer;
extern const Layer kUcxCoroLayer;

std::string mpi_objection_to_gpu(bool assume_aware);

// The default first.
const std::vector<const Layer*>& all_layers();
// For a program that brings its own, before it reads its command line.
void add_layer(const Layer& layer);

}  // namespace fabmark

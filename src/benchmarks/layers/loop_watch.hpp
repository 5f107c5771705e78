#pragma once

#include "benchmarks/benchmark.hpp"

namespace fabmark {

// What surrounds each timing of a layer that has its own progress loop: the count of the CPU that it uses,
// and the wait for the other ranks. The engine waits in MPI, where a peer could not get the last bytes of a
// send that has ended here; so the layer keeps its loop going until `have_all_stopped`.
class LoopWatch {
 public:
  explicit LoopWatch(MPI_Comm comm) : comm_(comm) {}

  void begin_timing();
  void end_timing();
  bool have_all_stopped();
  Counters counters() const { return {static_cast<double>(cpu_), static_cast<double>(span_)}; }

  // For Layer::adjust.
  static void add_cpu_share(Case& one, const Benchmark& benchmark, const Spec& spec);

 private:
  MPI_Comm comm_;
  MPI_Request barrier_ = MPI_REQUEST_NULL;
  Nanoseconds cpu_ = 0;
  Nanoseconds span_ = 0;
};

}  // namespace fabmark

#include "benchmarks/layers/layers.hpp"

#include "benchmarks/library_faults.hpp"
#include "benchmarks/modes.hpp"
#include "benchmarks/threads.hpp"
#include "probe/gpu_support.hpp"

namespace fabmark {

const Layer kMpiLayer{.name = "mpi",

                      .why_unavailable = [] { return std::string(); },
                      .obstacle = known_library_fault,
                      .make_operation =
                          [](const Benchmark& benchmark, const Spec& spec, Venue& venue) {
                            return benchmark.pattern ? over_mpi_in_mode(benchmark, spec, venue)
                                                     : benchmark.make_operation(spec, venue);
                          },
                      .axes = kThreadAxes,
                      .adjust = apply_threads,
                      .objection_to_gpu = mpi_objection_to_gpu};

std::string mpi_objection_to_gpu(bool assume_aware) { return GpuSupport::ask().objection(assume_aware); }

namespace {

std::vector<const Layer*>& known_layers() {
  static std::vector layers{&kMpiLayer,     &kStagedLayer,  &kNcclLayer,     &kUcxLayer,
                            &kMpiCoroLayer, &kUcxCoroLayer, &kMulticastLayer};
  return layers;
}

}  // namespace

const std::vector<const Layer*>& all_layers() { return known_layers(); }

void add_layer(const Layer& layer) { known_layers().push_back(&layer); }

}  // namespace fabmark

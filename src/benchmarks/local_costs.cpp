#include <array>
#include <climits>

#include "benchmarks/counts.hpp"
#include "benchmarks/plain_mpi.hpp"
#include "comm/world.hpp"
#include "model/units.hpp"

// What MPI costs without any message.
namespace fabmark {
namespace {

class LocalReduction {
 public:
  static Flow flow(const Spec& spec, bool /*as_root*/) {
    const Reduction of_two{spec.type, spec.op, 2};
    return {{{Side::send, 0, spec.bytes, of_two.input(0)}, {Side::receive, 0, spec.bytes, of_two.input(1)}},
            {{Side::receive, 0, spec.bytes, of_two.result(2)}}};
  }

  static std::string obstacle(const Spec& spec) {
    if (spec.sides.any(is_on_device)) return "MPI_Reduce_local works on host memory";
    return spec.elements() > INT_MAX ? "MPI_Reduce_local takes fewer than 2^31 elements" : "";
  }

  static void adjust(Case& one, const Spec& spec) {
    needs_plain_mpi(one, spec);
    one.prepared_each_time = one.timed_singly = true;
  }

  LocalReduction(const Spec& spec, Venue& /*venue*/) : size_(spec), op_(mpi_operator(spec.op->name)) {}

  void run(Slots& slots) const {
    MPI_Reduce_local(slots.send, slots.receive, size_.count, size_.type, op_);
    slots.advance();
  }

 private:
  Count size_;
  MPI_Op op_;
};

// MPI_Init is over before the first visit, and happens once. The visits do nothing, and their figures give
// way to that one time, which has no interval.
struct AlreadyStarted {
  AlreadyStarted(const Spec& /*spec*/, Venue& /*venue*/) {}
  void run(Slots& /*slots*/) const {}
};

void report_start_up(Case& one, const Spec& spec) {
  one.timed_singly = true;
  if (spec.ranks != World::start_up().ranks) one.skipped = "MPI_Init is timed for all ranks of the job";
  one.add_figures = [](std::span<const Counters> /*visits*/, Measurement& measurement) {
    const StartUp& took = World::start_up();
    const double slowest = significant(took.slowest_us);
    measurement = {.point = measurement.point,
                   .time_us = slowest,
                   .time_rank_mean_us = significant(took.summed_us / took.ranks),
                   .figures = {{"fastest_rank_us", took.fastest_us}},
                   .operations = 1,
                   .samples_us = {slowest}};
  };
}

}  // namespace

std::span<const Benchmark> local_cost_benchmarks() {
  static constexpr std::array kBenchmarks{
      Benchmark{
          .name = "reduce-local",
          .summary = "every rank combines two vectors of its own",
          .grouping = Grouping::everyone,
          .traits = kReduces,
          .accounting = [](const Spec& spec) { return Accounting{.bytes = static_cast<double>(spec.bytes)}; },
          .flow = LocalReduction::flow,
          .make_operation = make_timed<LocalReduction>,
          .obstacle = LocalReduction::obstacle,
          .usual_sizes = "1:1MiB",
          .adjust = LocalReduction::adjust},
      Benchmark{.name = "init",
                .summary = "the time that MPI_Init took in this launch",
                .grouping = Grouping::everyone,
                .traits = kSizeless,
                .accounting = [](const Spec& /*spec*/) { return Accounting{}; },
                .flow = [](const Spec& /*spec*/, bool /*as_root*/) { return Flow{}; },
                .make_operation = make_timed<AlreadyStarted>,
                .adjust = report_start_up}};
  return kBenchmarks;
}

}  // namespace fabmark

// Prints fabmark's 8 B latency beside a hand-written loop's. Both run in one launch and take turns, because
// separate launches differ by far more than the 2% in question.
#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>

#include "benchmarks/catalogue.hpp"
#include "cli/run/job.hpp"
#include "stats/quantiles.hpp"

namespace {

using namespace fabmark;  // NOLINT(google-build-using-namespace)

std::vector<double> bare_samples_us;

double bare_latency_us(int rank, MPI_Comm comm, int trips) {
  alignas(4096) static std::array<char, 8> sent;
  alignas(4096) static std::array<char, 8> received;
  const double start = MPI_Wtime();
  for (int i = 0; i < trips; ++i) {
    if (rank == 0) {
      MPI_Send(sent.data(), 8, MPI_BYTE, 1, 1, comm);
      MPI_Recv(received.data(), 8, MPI_BYTE, 1, 1, comm, MPI_STATUS_IGNORE);
    } else {
      MPI_Recv(received.data(), 8, MPI_BYTE, 0, 1, comm, MPI_STATUS_IGNORE);
      MPI_Send(sent.data(), 8, MPI_BYTE, 0, 1, comm);
    }
  }
  return (MPI_Wtime() - start) * 1e6 / (2 * trips);
}

// Gets its turns from the engine, and uses nothing else of it.
class BareLoop final : public Operation {
 public:
  explicit BareLoop(int rank) : rank_(rank) {}

  void time(Gate& /*gate*/, Slots& /*slots*/, std::uint64_t /*first*/, int /*batch*/,
            std::span<Timed> out) override {
    const Nanoseconds begin = now();
    bare_latency_us(rank_, MPI_COMM_WORLD, 20);
    bare_samples_us.push_back(bare_latency_us(rank_, MPI_COMM_WORLD, 500));
    std::ranges::fill(out, Timed{begin, now()});
  }

 private:
  int rank_;
};

}  // namespace

int main() {
  const Benchmark* const latency = point_to_point_benchmarks().data();
  Benchmark bare = *latency;
  bare.name = "bare";
  bare.flow = [](const Spec& /*spec*/, bool /*as_root*/) { return Flow{}; };
  bare.pattern = nullptr;
  bare.make_operation = [](const Spec& spec, Venue& /*venue*/) -> std::unique_ptr<Operation> {
    return std::make_unique<BareLoop>(spec.rank);
  };

  // Many sizes would hide the one of interest, and one alone would get longer visits than in a usual run.
  RunOptions options{.output = "/dev/null", .format = Format::csv};
  options.request = {.benchmarks = {latency}, .sizes = {8}};
  options.request.benchmarks.push_back(&bare);
  options.budget_s = 0.01;
  const Launch launch = Launch::from_environment();
  const ExitStatus status = run_job(options, launch);
  if (launch.rank == 0) fmt::print("hand-written,{}\n", median(bare_samples_us));
  return static_cast<int>(status);
}

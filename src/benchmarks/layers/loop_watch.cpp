#include "benchmarks/layers/loop_watch.hpp"

#include <ctime>
#include <thread>

namespace fabmark {
namespace {

Nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

}  // namespace

void LoopWatch::begin_timing() {
  cpu_ -= thread_cpu_time();
  span_ -= now();
}

void LoopWatch::end_timing() {
  span_ += now();
  cpu_ += thread_cpu_time();
  PMPI_Ibarrier(comm_, &barrier_);
}

bool LoopWatch::have_all_stopped() {
  int done = 0;
  PMPI_Test(&barrier_, &done, MPI_STATUS_IGNORE);
  if (done == 0) std::this_thread::yield();
  return done != 0;
}

void LoopWatch::add_cpu_share(Case& one, const Benchmark& /*benchmark*/, const Spec& /*spec*/) {
  one.add_figures = [](std::span<const Counters> visits, Measurement& m) {
    Counters sum{};
    for (const Counters& visit : visits) sum = {sum[0] + visit[0], sum[1] + visit[1]};
    m.figures["cpu_percent"] = std::min(100.0, 100 * sum[0] / sum[1]);
  };
}

}  // namespace fabmark

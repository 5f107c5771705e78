// Sleeps DELAY_US microseconds, on world rank DELAY_RANK, before every MPI call that starts a transfer.
// The calls are forwarded without mpi.h: all their arguments are integers or pointers, and none has more
// than 13.
#include <dlfcn.h>

#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

long read_integer(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::stol(text) : -1;
}

void delay_call() {
  static const long rank = std::max(read_integer("PMI_RANK"), read_integer("OMPI_COMM_WORLD_RANK"));
  static const long delay_us = rank == read_integer("DELAY_RANK") ? read_integer("DELAY_US") : 0;
  std::this_thread::sleep_for(std::chrono::microseconds(delay_us));
}

}  // namespace

#define PARAMETERS \
  long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m
#define DELAYED(name)                                                                                   \
  extern "C" int MPI_##name(PARAMETERS) {                                                               \
    static const auto forward = reinterpret_cast<int (*)(PARAMETERS)>(dlsym(RTLD_NEXT, "PMPI_" #name)); \
    delay_call();                                                                                       \
    return forward(a, b, c, d, e, f, g, h, i, j, k, l, m);                                              \
  }

// clang-format off
DELAYED(Send) DELAYED(Isend) DELAYED(Recv) DELAYED(Irecv) DELAYED(Sendrecv) DELAYED(Start) DELAYED(Startall)
DELAYED(Barrier) DELAYED(Bcast) DELAYED(Reduce) DELAYED(Allreduce) DELAYED(Gather) DELAYED(Scatter)
DELAYED(Allgather) DELAYED(Alltoall) DELAYED(Alltoallv) DELAYED(Reduce_scatter) DELAYED(Scan)
DELAYED(Ibarrier) DELAYED(Ibcast) DELAYED(Ireduce) DELAYED(Iallreduce) DELAYED(Igather) DELAYED(Iscatter)
DELAYED(Iallgather) DELAYED(Ialltoall) DELAYED(Ialltoallv) DELAYED(Ireduce_scatter) DELAYED(Iscan)
DELAYED(Put) DELAYED(Get) DELAYED(Accumulate)
    // clang-format on

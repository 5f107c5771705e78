// Preloaded into the ranks. Counts the engine's own messages, which alone call PMPI directly, and its memory.
#include <dlfcn.h>
#include <mpi.h>
#include <sys/resource.h>

#include <cstdio>
#include <print>

namespace {

long messages = 0;
long bytes = 0;
long library_kib = 0;

long peak_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): MPI's name
int PMPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request* request) {
  static const auto next = reinterpret_cast<decltype(&PMPI_Isend)>(dlsym(RTLD_NEXT, "PMPI_Isend"));
  if (messages++ == 0) library_kib = peak_kib();
  bytes += count;
  return next(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Finalize() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::println(stderr, "engine {} {} {}", messages, bytes, peak_kib() - library_kib);
  return PMPI_Finalize();
}

// Plants faults in one-sided calls through PMPI. ONE_SIDED_FAULT="KIND CALL N" acts on every such call from
// the Nth on. The kinds:
//   short  leaves out the last element      drop   leaves out the Nth call alone
//   stale  fetches into another buffer      delay  spins 300 microseconds before the call
#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace {

// `call` takes the count and the buffer to fetch into.
int intercept(std::string_view name, int count, void* into, auto call) {
  static std::string kind;
  static std::string planted;
  static long calls_left = [] {
    long first = 0;
    std::istringstream(std::getenv("ONE_SIDED_FAULT")) >> kind >> planted >> first;
    return first;
  }();
  static std::vector<char> elsewhere(1 << 20);
  if (planted != name || --calls_left > 0) return call(count, into);
  if (kind == "drop" && calls_left == 0) return MPI_SUCCESS;
  if (kind == "delay") {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
    while (std::chrono::steady_clock::now() < end) {
    }
  }
  return call(kind == "short" ? count - 1 : count, kind == "stale" ? elsewhere.data() : into);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the libraries differ in these names
int MPI_Put(const void* from, int count, MPI_Datatype type, int rank, MPI_Aint at, int /*target_count*/,
            MPI_Datatype /*target_type*/, MPI_Win win) {
  return intercept("put", count, nullptr,
                   [&](int n, void* /*into*/) { return PMPI_Put(from, n, type, rank, at, n, type, win); });
}

int MPI_Get(void* result, int count, MPI_Datatype type, int rank, MPI_Aint at, int /*target_count*/,
            MPI_Datatype /*target_type*/, MPI_Win win) {
  return intercept("get", count, result,
                   [&](int n, void* into) { return PMPI_Get(into, n, type, rank, at, n, type, win); });
}

int MPI_Accumulate(const void* from, int count, MPI_Datatype type, int rank, MPI_Aint at,
                   int /*target_count*/, MPI_Datatype /*target_type*/, MPI_Op op, MPI_Win win) {
  return intercept("accumulate", count, nullptr, [&](int n, void* /*into*/) {
    return PMPI_Accumulate(from, n, type, rank, at, n, type, op, win);
  });
}

int MPI_Fetch_and_op(const void* from, void* result, MPI_Datatype type, int rank, MPI_Aint at, MPI_Op op,
                     MPI_Win win) {
  return intercept("fetch-and-op", 1, result, [&](int /*n*/, void* into) {
    return PMPI_Fetch_and_op(from, into, type, rank, at, op, win);
  });
}

int MPI_Compare_and_swap(const void* from, const void* compare, void* result, MPI_Datatype type, int rank,
                         MPI_Aint at, MPI_Win win) {
  return intercept("compare-and-swap", 1, result, [&](int /*n*/, void* into) {
    return PMPI_Compare_and_swap(from, compare, into, type, rank, at, win);
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

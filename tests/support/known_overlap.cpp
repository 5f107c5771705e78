// An MPI_Ibarrier of 300 microseconds whose overlap is known. With KNOWN_OVERLAP=wait all its time is spent
// in MPI_Wait; with clock it passes by itself; with test it passes by itself from the first MPI_Test.
#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <optional>
#include <string>

namespace {

using Clock = std::chrono::steady_clock;

bool is_pending = false;
std::optional<Clock::time_point> done_at;

void get_going_in(std::string_view call) {
  static const std::string planted = std::getenv("KNOWN_OVERLAP");
  if (!done_at && (call == planted || call == "wait"))
    done_at = Clock::now() + std::chrono::microseconds(300);
}

}  // namespace

int MPI_Ibarrier(MPI_Comm /*comm*/, MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  is_pending = true;
  done_at.reset();
  get_going_in("clock");
  return MPI_SUCCESS;
}

int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  if (is_pending) get_going_in("test");
  return PMPI_Test(request, flag, status);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  if (is_pending) get_going_in("wait");
  while (is_pending) is_pending = Clock::now() < *done_at;
  return PMPI_Wait(request, status);
}

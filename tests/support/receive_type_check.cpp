// Aborts on a receive whose datatype has overlapping entries, which MPI forbids. With REQUIRE_BASIC_TYPES
// set, it aborts on any datatype other than MPI_BYTE and MPI_INT.
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

namespace {

void check_receive_type(int count, MPI_Datatype type) {
  static const bool requires_basic_types = std::getenv("REQUIRE_BASIC_TYPES") != nullptr;
  int size = 0;
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  MPI_Aint true_extent = 0;
  PMPI_Type_size(type, &size);
  PMPI_Type_get_extent(type, &lower_bound, &extent);
  PMPI_Type_get_true_extent(type, &lower_bound, &true_extent);
  const bool overlaps = size > true_extent || (count > 1 && size > extent);
  if (!overlaps && (!requires_basic_types || type == MPI_BYTE || type == MPI_INT)) return;
  std::fputs(overlaps ? "overlapping receive datatype\n" : "derived receive datatype\n", stderr);
  std::abort();
}

}  // namespace

int MPI_Irecv(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
  check_receive_type(count, datatype);
  return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Imrecv(void* buf, int count, MPI_Datatype type, MPI_Message* message, MPI_Request* request) {
  check_receive_type(count, type);
  return PMPI_Imrecv(buf, count, type, message, request);
}

// With PRETEND_AWARE set, the MPI says that it takes the pretend GPU's memory. It does so in the calls
// below, and crashes in others. With PRETEND_SILENT, it cannot be asked.
#include <mpi.h>

#include <cstdlib>

#include "pretend_memory.hpp"

namespace {

bool is_aware() {
  static const bool aware = std::getenv("PRETEND_AWARE") != nullptr;
  return aware;
}

void* usable(const void* address) {
  return is_aware() ? pretend::behind(address) : const_cast<void*>(address);
}

}  // namespace

using Query = int (*)();

// dlsym calls this to find the function below.
extern "C" Query find_query() {
  if (std::getenv("PRETEND_SILENT") != nullptr) return nullptr;
  return [] { return is_aware() ? 1 : 0; };
}
extern "C" [[gnu::ifunc("find_query")]] int MPIX_Query_cuda_support();

using TypedQuery = int (*)(int, int*);

extern "C" TypedQuery find_typed_query() {
  if (std::getenv("PRETEND_SILENT") != nullptr) return nullptr;
  return [](int /*gpu_type*/, int* is_supported) {
    *is_supported = is_aware() ? 1 : 0;
    return MPI_SUCCESS;
  };
}
extern "C" [[gnu::ifunc("find_typed_query")]] int MPIX_GPU_query_support(int gpu_type, int* is_supported);

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return PMPI_Isend(usable(buf), count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return PMPI_Irecv(usable(buf), count, datatype, source, tag, comm, request);
}

int MPI_Imrecv(void* buf, int count, MPI_Datatype type, MPI_Message* message, MPI_Request* request) {
  return PMPI_Imrecv(usable(buf), count, type, message, request);
}

int MPI_Alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
                 MPI_Datatype recvtype, MPI_Comm comm) {
  return PMPI_Alltoall(usable(sendbuf), sendcount, sendtype, usable(recvbuf), recvcount, recvtype, comm);
}

int MPI_Win_create(void* base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, MPI_Win* win) {
  return PMPI_Win_create(usable(base), size, disp_unit, info, comm, win);
}

int MPI_Put(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
            MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win) {
  return PMPI_Put(usable(origin_addr), origin_count, origin_datatype, target_rank, target_disp, target_count,
                  target_datatype, win);
}

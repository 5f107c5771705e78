// NCCL's interface on the pretend GPU, carried by MPI. As in NCCL, calls only queue their work on the stream,
// and a group's messages complete together. It serves a team of the first ranks of the world, in order.
#include <mpi.h>
#include <nccl.h>

#include <deque>
#include <functional>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "pretend_memory.hpp"

// NOLINTBEGIN(readability-identifier-naming): NCCL's names
struct ncclComm {
  MPI_Comm comm;
  int rank;
};

namespace {

using pretend::behind;

std::vector<std::function<MPI_Request()>> group;
cudaStream_t group_stream = nullptr;

MPI_Datatype in_mpi(ncclDataType_t type) {
  static const std::map<ncclDataType_t, MPI_Datatype> types{
      {ncclUint8, MPI_UINT8_T},   {ncclInt8, MPI_INT8_T}, {ncclInt32, MPI_INT},
      {ncclInt64, MPI_LONG_LONG}, {ncclFloat, MPI_FLOAT}, {ncclDouble, MPI_DOUBLE}};
  return types.at(type);
}

MPI_Op in_mpi(ncclRedOp_t op) {
  return op == ncclSum ? MPI_SUM : op == ncclProd ? MPI_PROD : op == ncclMin ? MPI_MIN : MPI_MAX;
}

ncclResult_t enqueue(cudaStream_t stream, std::function<void()> work) {
  reinterpret_cast<std::deque<std::function<void()>>*>(stream)->push_back(std::move(work));
  return ncclSuccess;
}

// NCCL lets input and output overlap, and MPI does not.
std::vector<std::byte> copy_of(const void* input, std::size_t count, ncclDataType_t type) {
  int size = 0;
  MPI_Type_size(in_mpi(type), &size);
  return {behind(input), behind(input) + count * size};
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t /*result*/) { return "pretend error"; }
ncclResult_t ncclGetUniqueId(ncclUniqueId* /*uniqueId*/) { return ncclSuccess; }
ncclResult_t ncclGroupStart() { return ncclSuccess; }

ncclResult_t ncclGetVersion(int* version) {
  *version = 20000;
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int nranks, ncclUniqueId /*commId*/, int rank) {
  std::vector<int> members(nranks);
  std::ranges::iota(members, 0);
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Group team = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &everyone);
  MPI_Group_incl(everyone, nranks, members.data(), &team);
  *comm = new ncclComm{.rank = rank};
  MPI_Comm_create_group(MPI_COMM_WORLD, team, nranks, &(*comm)->comm);
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  MPI_Comm_free(&comm->comm);
  delete comm;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  return enqueue(group_stream, [starts = std::exchange(group, {})] {
    std::vector<MPI_Request> requests;
    requests.reserve(starts.size());
    for (const auto& start : starts) requests.push_back(start());
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  });
}

ncclResult_t ncclSend(const void* sendbuff, size_t count, ncclDataType_t datatype, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  group_stream = stream;
  group.emplace_back([=] {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Issend(behind(sendbuff), static_cast<int>(count), in_mpi(datatype), peer, 0, comm->comm, &request);
    return request;
  });
  return ncclSuccess;
}

ncclResult_t ncclRecv(void* recvbuff, size_t count, ncclDataType_t datatype, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  group_stream = stream;
  group.emplace_back([=] {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(behind(recvbuff), static_cast<int>(count), in_mpi(datatype), peer, 0, comm->comm, &request);
    return request;
  });
  return ncclSuccess;
}

ncclResult_t ncclBroadcast(const void* sendbuff, void* recvbuff, size_t count, ncclDataType_t datatype,
                           int root, ncclComm_t comm, cudaStream_t stream) {
  if (sendbuff != recvbuff) return ncclInvalidUsage;
  return enqueue(stream, [=] {
    MPI_Bcast(behind(recvbuff), static_cast<int>(count), in_mpi(datatype), root, comm->comm);
  });
}

ncclResult_t ncclReduce(const void* sendbuff, void* recvbuff, size_t count, ncclDataType_t datatype,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream) {
  return enqueue(stream, [=] {
    MPI_Reduce(copy_of(sendbuff, count, datatype).data(), behind(recvbuff), static_cast<int>(count),
               in_mpi(datatype), in_mpi(op), root, comm->comm);
  });
}

ncclResult_t ncclAllReduce(const void* sendbuff, void* recvbuff, size_t count, ncclDataType_t datatype,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return enqueue(stream, [=] {
    MPI_Allreduce(copy_of(sendbuff, count, datatype).data(), behind(recvbuff), static_cast<int>(count),
                  in_mpi(datatype), in_mpi(op), comm->comm);
  });
}

ncclResult_t ncclAllGather(const void* sendbuff, void* recvbuff, size_t sendcount, ncclDataType_t datatype,
                           ncclComm_t comm, cudaStream_t stream) {
  return enqueue(stream, [=] {
    const auto count = static_cast<int>(sendcount);
    MPI_Allgather(copy_of(sendbuff, count, datatype).data(), count, in_mpi(datatype), behind(recvbuff), count,
                  in_mpi(datatype), comm->comm);
  });
}

ncclResult_t ncclReduceScatter(const void* sendbuff, void* recvbuff, size_t recvcount,
                               ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                               cudaStream_t stream) {
  return enqueue(stream, [=] {
    MPI_Reduce_scatter_block(behind(sendbuff), behind(recvbuff), static_cast<int>(recvcount),
                             in_mpi(datatype), in_mpi(op), comm->comm);
  });
}
// NOLINTEND(readability-identifier-naming)

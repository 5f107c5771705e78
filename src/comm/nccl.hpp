#pragma once

#include <nccl.h>

#include <stdexcept>
#include <string>

#include "comm/channel.hpp"

namespace fabmark {

// NCCL's functions. The library is large and often absent, so it is loaded at run time.
struct Nccl {
  // Throws std::runtime_error if it cannot be loaded.
  static const Nccl& loaded();

  void check(ncclResult_t result) const {
    if (result != ncclSuccess) throw std::runtime_error(std::string("NCCL: ") + error_string(result));
  }

  decltype(&ncclGetErrorString) error_string;
  decltype(&ncclGetVersion) get_version;
  decltype(&ncclGetUniqueId) get_unique_id;
  decltype(&ncclCommInitRank) init_rank;
  decltype(&ncclCommDestroy) destroy;
  decltype(&ncclGroupStart) group_start;
  decltype(&ncclGroupEnd) group_end;
  decltype(&ncclSend) send;
  decltype(&ncclRecv) receive;
  decltype(&ncclBroadcast) broadcast;
  decltype(&ncclReduce) reduce;
  decltype(&ncclAllReduce) all_reduce;
  decltype(&ncclAllGather) all_gather;
  decltype(&ncclReduceScatter) reduce_scatter;
};

// A NCCL communicator of a channel's ranks, which construct it together.
class NcclCommunicator {
 public:
  explicit NcclCommunicator(const Channel& channel);
  NcclCommunicator(const NcclCommunicator&) = delete;
  NcclCommunicator& operator=(const NcclCommunicator&) = delete;
  ~NcclCommunicator() { Nccl::loaded().destroy(comm_); }

  ncclComm_t get() const { return comm_; }

 private:
  ncclComm_t comm_ = nullptr;
};

}  // namespace fabmark

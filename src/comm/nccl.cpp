#ifdef FABMARK_HAS_NCCL
#include "comm/nccl.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace fabmark {

const Nccl& Nccl::loaded() {
  static const Nccl functions = [] {
    void* const library = dlopen("libnccl.so.2", RTLD_NOW);
    if (library == nullptr) {
      throw std::runtime_error(std::string("NCCL cannot be loaded; add its folder to LD_LIBRARY_PATH: ") +
                               dlerror());
    }
    const auto find = [library]<class Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(dlsym(library, name));
      if (function == nullptr) throw std::runtime_error(std::string("this NCCL is too old to have ") + name);
    };
    Nccl nccl{};
    find(nccl.error_string, "ncclGetErrorString");
    find(nccl.get_version, "ncclGetVersion");
    find(nccl.get_unique_id, "ncclGetUniqueId");
    find(nccl.init_rank, "ncclCommInitRank");
    find(nccl.destroy, "ncclCommDestroy");
    find(nccl.group_start, "ncclGroupStart");
    find(nccl.group_end, "ncclGroupEnd");
    find(nccl.send, "ncclSend");
    find(nccl.receive, "ncclRecv");
    find(nccl.broadcast, "ncclBroadcast");
    find(nccl.reduce, "ncclReduce");
    find(nccl.all_reduce, "ncclAllReduce");
    find(nccl.all_gather, "ncclAllGather");
    find(nccl.reduce_scatter, "ncclReduceScatter");
    return nccl;
  }();
  return functions;
}

NcclCommunicator::NcclCommunicator(const Channel& channel) {
  const Nccl& nccl = Nccl::loaded();
  ncclUniqueId id{};
  if (channel.leads()) nccl.check(nccl.get_unique_id(&id));
  nccl.check(nccl.init_rank(&comm_, channel.size(), channel.broadcast_one(id), channel.rank()));
}

}  // namespace fabmark
#endif

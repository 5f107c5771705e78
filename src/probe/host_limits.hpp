#pragma once

#include <cstdint>
#include <filesystem>

#include "probe/placement.hpp"

namespace fabmark {

// What this process's host and container allow it. Plain bytes, so that it can be sent.
struct HostLimits {
  int single_copy_error = 0;  // the errno of process_vm_readv
  std::uint64_t free_shared_memory = 0;
  double cpu_quota = 0;             // in CPUs; zero for none
  std::uint64_t quota_group = 0;    // tells the control groups of one machine apart
  std::uint64_t adapter_nodes = 0;  // a bit for each NUMA node that has an RDMA adapter

  // Call it before MPI_Init: it forks. Tests give another `root`.
  static HostLimits of_this_process(const std::filesystem::path& root = "/");
};

// What this machine can give without swapping, within what the job's control groups have left.
std::uint64_t available_host_memory(const std::filesystem::path& root = "/");

}  // namespace fabmark

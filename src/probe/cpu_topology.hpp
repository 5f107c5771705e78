#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <vector>

namespace fabmark {

// A set of logical CPUs, or of cores.
using CpuMask = std::bitset<2048>;

// The logical CPUs of one host, from hwloc. It is empty if hwloc is unavailable or finds no cores.
struct CpuTopology {
  struct Cpu {
    unsigned core_index = 0;                 // hwloc's logical index, equal for all processes of the host
    std::uint64_t numa_nodes = 0;            // a bit for each local NUMA node below 64
    std::vector<std::uint64_t> cache_bytes;  // the data caches, from the first level up
    bool is_allowed = false;                 // by this process's cpuset control group
  };
  std::map<std::size_t, Cpu> cpus;  // by the operating system's index

  // Discovers the topology; hwloc's variables, such as HWLOC_XMLFILE, apply. Caches take most of the time.
  // It modifies the environment temporarily, so call it before MPI_Init starts threads.
  static CpuTopology load(bool with_caches);
  // The result of one `load` for this process, with caches on rank 0. Call it first before MPI_Init.
  static const CpuTopology& get_cached();

  // The cores that contain a CPU of `mask`. Empty if one of its CPUs is not in the topology.
  CpuMask get_cores(const CpuMask& mask) const;
  std::uint64_t get_numa_nodes(const CpuMask& mask) const;
  std::size_t count_allowed_cpus() const;
};

// The calling thread's affinity mask. Empty if it cannot be read, or has a CPU beyond CpuMask.
CpuMask get_cpu_affinity();

}  // namespace fabmark

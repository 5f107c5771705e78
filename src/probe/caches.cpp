#include "probe/caches.hpp"

#include <sched.h>

#include "probe/cpu_topology.hpp"

namespace fabmark {

std::vector<std::uint64_t> cache_sizes() {
  const auto& cpus = CpuTopology::get_cached().cpus;
  const auto cpu = cpus.find(sched_getcpu());
  return cpu != cpus.end() ? cpu->second.cache_bytes : std::vector<std::uint64_t>();
}

}  // namespace fabmark

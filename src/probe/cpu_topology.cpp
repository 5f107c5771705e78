#include "probe/cpu_topology.hpp"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "probe/hwloc_library.hpp"
#include "system/launcher.hpp"

namespace fabmark {
namespace {

// hwloc_topology_init would load the plugins for PCI, OpenCL, X11 and libxml2, and their dependencies. hwloc
// scans for them again when the MPI library creates its own topology after this one is destroyed.
hwloc_topology_t create_topology_without_plugins(const HwlocLibrary& hwloc) {
  constexpr const char* kVariable = "HWLOC_PLUGINS_PATH";
  std::optional<std::string> original;
  if (const char* const value = std::getenv(kVariable)) original = value;
  setenv(kVariable, "", 1);
  hwloc_topology_t topology = nullptr;
  const int status = FABMARK_HWLOC(hwloc, hwloc_topology_init)(&topology);
  original ? setenv(kVariable, original->c_str(), 1) : unsetenv(kVariable);
  return status == 0 ? topology : nullptr;
}

bool discover_topology(const HwlocLibrary& hwloc, hwloc_topology_t topology, bool with_caches) {
  // Including disallowed CPUs gives a core the same index in every control group.
  constexpr unsigned long kRequiredFlags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
  // Libraries before 2.8 reject these.
  constexpr unsigned long kOptionalFlags =
      HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS | HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
  auto* const set_flags = FABMARK_HWLOC(hwloc, hwloc_topology_set_flags);
  if (set_flags(topology, kRequiredFlags | kOptionalFlags) != 0) set_flags(topology, kRequiredFlags);
  // The x86 backend migrates the thread to every CPU of the host.
  FABMARK_HWLOC(hwloc, hwloc_topology_set_components)(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                                      "x86");
  if (!with_caches)
    FABMARK_HWLOC(hwloc, hwloc_topology_set_cache_types_filter)(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
  return FABMARK_HWLOC(hwloc, hwloc_topology_load)(topology) == 0;
}

CpuTopology read_cpus(const HwlocLibrary& hwloc, hwloc_topology_t topology) {
  const int depth = FABMARK_HWLOC(hwloc, hwloc_get_type_depth)(topology, HWLOC_OBJ_PU);
  const hwloc_const_cpuset_t allowed = FABMARK_HWLOC(hwloc, hwloc_topology_get_allowed_cpuset)(topology);
  auto* const is_set = FABMARK_HWLOC(hwloc, hwloc_bitmap_isset);
  auto* const to_integer = FABMARK_HWLOC(hwloc, hwloc_bitmap_to_ulong);
  auto* const is_data_cache = FABMARK_HWLOC(hwloc, hwloc_obj_type_is_dcache);

  CpuTopology result;
  for (hwloc_obj_t unit = FABMARK_HWLOC(hwloc, hwloc_get_obj_by_depth)(topology, depth, 0); unit != nullptr;
       unit = unit->next_cousin) {
    CpuTopology::Cpu cpu{.numa_nodes = to_integer(unit->nodeset),
                         .is_allowed = is_set(allowed, unit->os_index) != 0};
    hwloc_obj_t core = nullptr;
    for (hwloc_obj_t ancestor = unit->parent; ancestor != nullptr; ancestor = ancestor->parent) {
      if (ancestor->type == HWLOC_OBJ_CORE) core = ancestor;
      if (is_data_cache(ancestor->type) != 0 && ancestor->attr->cache.size > 0)
        cpu.cache_bytes.push_back(ancestor->attr->cache.size);
    }
    if (core == nullptr) return {};
    cpu.core_index = core->logical_index;
    result.cpus.emplace(unit->os_index, std::move(cpu));
  }
  return result;
}

}  // namespace

CpuTopology CpuTopology::load(bool with_caches) {
  const HwlocLibrary hwloc;
  if (!hwloc.is_usable()) return {};
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology(
      create_topology_without_plugins(hwloc), FABMARK_HWLOC(hwloc, hwloc_topology_destroy));
  if (!topology || !discover_topology(hwloc, topology.get(), with_caches)) return {};
  return read_cpus(hwloc, topology.get());
}

const CpuTopology& CpuTopology::get_cached() {
  static const CpuTopology topology = load(Launch::from_environment().rank == 0);
  return topology;
}

CpuMask CpuTopology::get_cores(const CpuMask& mask) const {
  CpuMask cores;
  std::size_t found_count = 0;
  for (const auto& [index, cpu] : cpus) {
    if (index >= mask.size() || !mask[index] || cpu.core_index >= cores.size()) continue;
    cores.set(cpu.core_index);
    ++found_count;
  }
  return found_count == mask.count() ? cores : CpuMask();
}

std::uint64_t CpuTopology::get_numa_nodes(const CpuMask& mask) const {
  std::uint64_t nodes = 0;
  for (const auto& [index, cpu] : cpus) {
    if (index < mask.size() && mask[index]) nodes |= cpu.numa_nodes;
  }
  return nodes;
}

std::size_t CpuTopology::count_allowed_cpus() const {
  return std::ranges::count_if(cpus, [](const auto& entry) { return entry.second.is_allowed; });
}

CpuMask get_cpu_affinity() {
  // The call fails if the buffer is smaller than the kernel's mask, and NR_CPUS is at most 8192.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> sets{};
  if (sched_getaffinity(0, sizeof sets, sets.data()) != 0) return {};
  CpuMask mask;
  for (std::size_t cpu = 0; cpu < mask.size(); ++cpu) mask[cpu] = CPU_ISSET_S(cpu, sizeof sets, sets.data());
  return std::cmp_equal(mask.count(), CPU_COUNT_S(sizeof sets, sets.data())) ? mask : CpuMask();
}

}  // namespace fabmark

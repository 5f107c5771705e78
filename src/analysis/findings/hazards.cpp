#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/findings.hpp"
#include "model/hazard_kinds.hpp"
#include "model/library.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

struct HazardWords {
  std::string_view kind;
  std::string_view id;
  Severity severity;
  std::string_view message;  // {ranks}, {host} and the hazard's facts are filled in
};

constexpr auto kHazardWords = std::to_array<HazardWords>({
    {hazard::kSingleCopyRefused, "container", Severity::warning,
     "The system refuses process_vm_readv ({error}) on {host}, as containers often do, so large messages "
     "within a host take an extra copy or crash the library. Allow the call (Docker: --cap-add SYS_PTRACE), "
     "or set {single_copy_off}."},
    {hazard::kSmallSharedMemory, "container", Severity::warning,
     "/dev/shm on {host} has only {free} free, where the library may want {wanted}, so it may crash or fall "
     "back to a slower path. Enlarge it (Docker: --shm-size 1g)."},
    {hazard::kCpuQuota, "shared-core", Severity::warning,
     "A CPU quota allows ranks {ranks} on {host} only {cpus} CPUs in all, so the kernel stops them in turn "
     "and the figures show the quota. Raise it (Docker: --cpus), or start fewer ranks."},
    {hazard::kUnknownTopology, "shared-core", Severity::info,
     "The cores of {host} are unknown, because hwloc 2 (libhwloc.so.15) cannot be loaded there or does not "
     "list the ranks' CPUs. "
     "Ranks on hardware threads of one core, and NUMA placement, are not checked."},
    {hazard::kFarGpu, "numa", Severity::info,
     "Ranks {ranks} are bound to another NUMA node than their GPU, which slows transfers through the host. "
     "Bind each rank near its GPU; nvidia-smi topo -m shows where that is."},
    {hazard::kFarAdapter, "numa", Severity::info,
     "Ranks {ranks} are bound to a NUMA node with no RDMA adapter, which adds latency. For the best figures, "
     "bind them to node {node}."},
    {hazard::kHostsShareMemory, "same-node", Severity::warning,
     "Ranks {ranks} have different host names, but MPI puts them in one shared-memory domain, so their "
     "messages cross no network. Check that the hosts are not containers on one machine."},
    {hazard::kHostIsSplit, "same-node", Severity::info,
     "Ranks {ranks} have one host name, {host}, but MPI takes them for separate nodes, as MPIR_CVAR_NOLOCAL "
     "or a launcher's host list can make it."},
    {hazard::kNoDynamicRules, "ignored-setting", Severity::warning,
     "Open MPI ignores {setting}, because its dynamic rules are off. Also set "
     "OMPI_MCA_coll_tuned_use_dynamic_rules=1."},
    {hazard::kNoHanFileRules, "ignored-setting", Severity::warning,
     "Open MPI ignores OMPI_MCA_coll_han_dynamic_rules_filename, because han's file rules are off. Also set "
     "OMPI_MCA_coll_han_use_dynamic_file_rules=1."},
    {hazard::kUnreadableRulesFile, "ignored-setting", Severity::warning,
     "The file that {setting} names cannot be read on {host} ({error}), so the library ignores it there or "
     "fails in MPI_Init. Give an absolute path that every host can read."},
    {hazard::kInvalidRulesFile, "ignored-setting", Severity::warning,
     "Open MPI ignores the whole file that {setting} names, because {error}. Correct the file."},
    {hazard::kOverriddenSetting, "ignored-setting", Severity::warning,
     "Open MPI ignores {setting} wherever {override} also selects an algorithm for {collective}. Keep only "
     "one of them."},
    {hazard::kUnknownSetting, "ignored-setting", Severity::warning,
     "The library ignores {setting}, because none of its loaded components has that setting. Check the "
     "spelling, the library's version, and that the component is not excluded."},
    {hazard::kBtlUnderUcx, "ignored-setting", Severity::warning,
     "OMPI_MCA_btl={value} does not choose the transport, because Open MPI is using pml ucx. Set "
     "OMPI_MCA_pml=ob1, or choose with UCX_TLS."},
});

std::string single_copy_off(const Library& library) {
  switch (library.family) {
    case Family::open_mpi:
      return library.major >= 5 ? "OMPI_MCA_smsc=^cma" : "OMPI_MCA_btl_vader_single_copy_mechanism=none";
    case Family::intel_mpi:
      return "I_MPI_SHM_CMA=0";
    case Family::mvapich:
      return library.major >= 3 ? "MPIR_CVAR_CH4_CMA_ENABLE=0" : "MV2_SMP_USE_CMA=0";
    default:
      return library.major >= 5 ? "MPIR_CVAR_CH4_CMA_ENABLE=0 and UCX_TLS=^cma" : "UCX_TLS=^cma";
  }
}

// In one pass, so that a fact is never read as a placeholder.
std::string fill_in_facts(std::string_view message, const std::map<std::string, std::string>& facts) {
  std::string text;
  for (std::size_t open = 0; (open = message.find('{')) != std::string_view::npos;) {
    const std::size_t close = message.find('}');
    const auto fact = facts.find(std::string(message.substr(open + 1, close - open - 1)));
    text.append(message.substr(0, open)).append(fact != facts.end() ? fact->second : "?");
    message.remove_prefix(close + 1);
  }
  return text.append(message);
}

}  // namespace

void find_hazards(const Result& result, Findings& findings) {
  for (const Hazard& seen : result.circumstances.hazards) {
    const auto* const words = std::ranges::find(kHazardWords, seen.kind, &HazardWords::kind);
    if (words == kHazardWords.end()) continue;
    std::map<std::string, std::string> facts = seen.facts;
    facts["ranks"] = format_ranges(seen.ranks);
    facts["single_copy_off"] = single_copy_off(Library::named(result.circumstances.library));
    findings.push_back({std::string(words->id),
                        words->severity,
                        fill_in_facts(words->message, facts),
                        {{"kind", seen.kind}}});
  }
}

}  // namespace fabmark

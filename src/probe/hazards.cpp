#include "probe/hazards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "model/grouping.hpp"
#include "model/hazard_kinds.hpp"
#include "model/library.hpp"
#include "model/units.hpp"
#include "probe/ignored_settings.hpp"

namespace fabmark {
namespace {

int lowest_rank_sharing_memory(int own_rank) {
  MPI_Comm comm = MPI_COMM_NULL;
  PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, own_rank, MPI_INFO_NULL, &comm);
  const Communicator domain(comm);
  std::array<MPI_Group, 2> groups{};
  PMPI_Comm_group(comm, groups.data());
  PMPI_Comm_group(MPI_COMM_WORLD, &groups[1]);
  const int first = 0;
  int lowest = 0;
  PMPI_Group_translate_ranks(groups[0], 1, &first, groups[1], &lowest);
  for (MPI_Group& group : groups) PMPI_Group_free(&group);
  return lowest;
}

// Every rank checks, since a path can exist on some hosts only. All ranks get the first case.
std::optional<Hazard> gather_unreadable_rules_file(const World& world, const Placement& placement) {
  const auto local = find_unreadable_rules_file(read_library_settings().value_or(SettingMap()),
                                                running_library(), placement[world.rank()].host());
  const Channel channel = world.everyone();
  if (channel.largest(local ? 1 : 0) == 0) return std::nullopt;
  Hazard first{.kind = std::string(hazard::kUnreadableRulesFile)};
  for (const char* const fact : {"setting", "host", "error"})
    first.facts[fact] = channel.first_text(local ? local->facts.at(fact) : "");
  return first;
}

}  // namespace

std::vector<Hazard> container_hazards(const HostLimits& limits, std::string_view host,
                                      const std::vector<int>& residents, std::string_view library) {
  std::vector<Hazard> hazards;
  if (residents.size() < 2) return hazards;
  if (limits.single_copy_error != 0) {
    hazards.push_back({std::string(hazard::kSingleCopyRefused),
                       residents,
                       {{"host", std::string(host)}, {"error", std::strerror(limits.single_copy_error)}}});
  }
  // Open MPI 5 maps 16 MiB a rank, and the others about 4.
  const Library named = Library::named(library);
  const std::uint64_t wanted = residents.size() * (named.is_open_mpi() && named.major >= 5 ? 16 : 4) * kMiB;
  if (limits.free_shared_memory < wanted) {
    hazards.push_back({std::string(hazard::kSmallSharedMemory),
                       residents,
                       {{"host", std::string(host)},
                        {"free", format_memory(limits.free_shared_memory)},
                        {"wanted", format_size(wanted)}}});
  }
  return hazards;
}

std::vector<Hazard> placement_hazards(const Placement& placement, std::span<const HostLimits> limits,
                                      std::span<const int> domains, std::string_view library) {
  // One of each kind, with the facts and the ranks of its first case.
  std::vector<Hazard> hazards;
  const auto add = [&](std::string_view kind, const std::vector<int>& ranks,
                       std::map<std::string, std::string> facts = {}) {
    if (ranks.empty() || std::ranges::contains(hazards, kind, &Hazard::kind)) return;
    facts["host"] = placement[ranks.front()].host();
    hazards.push_back({std::string(kind), ranks, std::move(facts)});
  };
  const std::vector<int> everyone = Placement::first_ranks(placement.size());
  for (const std::vector<int>& ranks : placement.hosts()) {
    const int first = ranks.front();
    for (const Hazard& one : container_hazards(limits[first], placement[first].host(), ranks, library))
      add(one.kind, ranks, one.facts);
    if (std::ranges::any_of(ranks, [&](int rank) { return domains[rank] != domains[first]; }))
      add(hazard::kHostIsSplit, ranks);
  }
  for (const auto& ranks : group_by(everyone, [&](int rank) { return domains[rank]; })) {
    if (placement.count_hosts(ranks) > 1) add(hazard::kHostsShareMemory, ranks);
  }
  const auto quota_group = [&](int rank) {
    return std::pair(placement[rank].machine(), limits[rank].quota_group);
  };
  for (const auto& ranks : group_by(everyone, quota_group)) {
    const double quota = limits[ranks.front()].cpu_quota;
    if (quota > 0 && quota < static_cast<double>(ranks.size()))
      add(hazard::kCpuQuota, ranks, {{"cpus", fmt::format("{:.3g}", quota)}});
  }
  add(hazard::kSmtSiblings, placement.find_smt_siblings());
  std::vector<int> without_topology = everyone;
  std::erase_if(without_topology, [&](int rank) { return placement[rank].cores.any(); });
  add(hazard::kUnknownTopology, without_topology);

  const auto far_from = [&](auto nodes_of) {
    std::vector<int> ranks = everyone;
    std::erase_if(ranks, [&](int rank) {
      return nodes_of(rank) == 0 || placement[rank].numa_nodes == 0 ||
             (placement[rank].numa_nodes & nodes_of(rank)) != 0;
    });
    return ranks;
  };
  add(hazard::kFarGpu, far_from([&](int rank) {
        const int node = placement[rank].gpu_numa_node;
        return node >= 0 && node < 64 ? 1ULL << node : 0;
      }));
  const std::vector<int> far = far_from([&](int rank) { return limits[rank].adapter_nodes; });
  if (placement.hosts().size() > 1 && !far.empty())
    add(hazard::kFarAdapter, far,
        {{"node", fmt::to_string(std::countr_zero(limits[far.front()].adapter_nodes))}});
  return hazards;
}

std::vector<Hazard> survey_hazards(const World& world, const Placement& placement, const HostLimits& own,
                                   const Circumstances& run) {
  const std::vector<HostLimits> limits = world.everyone().gather_all(own);
  const std::vector<int> domains = world.everyone().gather_all(lowest_rank_sharing_memory(world.rank()));
  const std::optional<Hazard> unreadable_file = gather_unreadable_rules_file(world, placement);
  if (world.rank() != 0) return {};
  std::vector<Hazard> hazards = placement_hazards(placement, limits, domains, run.library);
  if (unreadable_file) hazards.push_back(*unreadable_file);
  std::ranges::move(ignored_settings(run), std::back_inserter(hazards));
  return hazards;
}

}  // namespace fabmark

#include "probe/placement.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <set>
#include <unordered_set>

#include "model/grouping.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

template <std::size_t Size>
std::string format_mask(const std::bitset<Size>& mask) {
  std::vector<int> indices;
  for (std::size_t index = 0; index < Size; ++index) {
    if (mask[index]) indices.push_back(static_cast<int>(index));
  }
  return format_ranges(indices);
}

// The union of each group of masks that overlap, directly or through others.
std::vector<CpuMask> merge_overlapping_masks(const std::unordered_set<CpuMask>& masks) {
  std::vector<CpuMask> unions;
  for (CpuMask merged : masks) {
    std::erase_if(unions, [&](const CpuMask& other) {
      const bool overlaps = (merged & other).any();
      if (overlaps) merged |= other;
      return overlaps;
    });
    unions.push_back(merged);
  }
  return unions;
}

}  // namespace

Seat Seat::of_this_process(const std::optional<gpu::Identity>& gpu) {
  Seat seat;
  gethostname(seat.host_name.data(), seat.host_name.size() - 1);
  std::string machine(seat.host());
  std::ifstream("/proc/sys/kernel/random/boot_id") >> machine;
  machine.copy(seat.machine_id.data(), seat.machine_id.size() - 1);

  const CpuTopology& topology = CpuTopology::get_cached();
  seat.cpus = get_cpu_affinity();
  seat.cores = topology.get_cores(seat.cpus);
  seat.numa_nodes = topology.get_numa_nodes(seat.cpus);
  seat.is_restricted =
      seat.cpus.count() < (seat.cores.any() ? topology.count_allowed_cpus()
                                            : static_cast<std::size_t>(sysconf(_SC_NPROCESSORS_ONLN)));

  if (!gpu) return seat;
  gpu->name.copy(seat.gpu_name.data(), seat.gpu_name.size() - 1);
  gpu->uuid.copy(seat.gpu_uuid.data(), seat.gpu_uuid.size() - 1);
  gpu->pci_address.copy(seat.gpu_pci_address.data(), seat.gpu_pci_address.size() - 1);
  std::ifstream("/sys/bus/pci/devices/" + lower_case(gpu->pci_address) + "/numa_node") >> seat.gpu_numa_node;
  if (const char* const host = std::getenv("NCCL_HOSTID"))
    seat.nccl_host = std::hash<std::string_view>{}(host);
  return seat;
}

Placement::Placement(std::vector<Seat> seats)
    : seats_(std::move(seats)),
      hosts_(group_by(first_ranks(size()), [&](int rank) { return seats_[rank].host(); })) {}

std::vector<int> Placement::first_ranks(int count) {
  std::vector<int> ranks(count);
  std::ranges::iota(ranks, 0);
  return ranks;
}

std::vector<int> Placement::pairs(int count) const {
  std::vector<int> by_host;
  for (const std::vector<int>& ranks : hosts_) by_host.insert(by_host.end(), ranks.begin(), ranks.end());

  // Partners lie `distance` apart in that order: across the middle of the job, or past the first host if that
  // is farther. A single pair is neighbours, as it would be in a job of two ranks.
  const auto on_first_host = static_cast<int>(hosts_.front().size());
  int distance = count;
  if (on_first_host < size()) {
    distance = std::min(std::max(on_first_host, count == 1 ? 1 : (size() + 1) / 2), size() - count);
  }
  std::vector<int> members(by_host.begin(), by_host.begin() + count);
  members.insert(members.end(), by_host.begin() + distance, by_host.begin() + distance + count);
  return members;
}

std::vector<int> Placement::on_machine_of(int rank) const {
  std::vector<int> ranks = first_ranks(size());
  std::erase_if(ranks, [&](int other) { return seats_[other].machine() != seats_[rank].machine(); });
  return ranks;
}

std::vector<int> Placement::on_gpu_of(int rank) const {
  if (!seats_[rank].has_gpu()) return {rank};
  std::vector<int> ranks = first_ranks(size());
  std::erase_if(ranks, [&](int other) { return seats_[other].gpu_uuid != seats_[rank].gpu_uuid; });
  return ranks;
}

bool Placement::nccl_sees_shared_gpu(std::span<const int> ranks) const {
  std::set<std::pair<std::string_view, std::size_t>> seen;
  return std::ranges::any_of(ranks, [&](int rank) {
    return seats_[rank].has_gpu() &&
           !seen.emplace(seats_[rank].gpu_uuid.data(), seats_[rank].nccl_host).second;
  });
}

int Placement::count_hosts(std::span<const int> ranks) const {
  std::set<std::string_view> hosts;
  for (const int rank : ranks) hosts.insert(seats_[rank].host());
  return static_cast<int>(hosts.size());
}

std::vector<int> Placement::find_oversubscribed(std::span<const int> ranks, CpuMask Seat::* mask) const {
  std::set<int> oversubscribed;
  for (auto& local_ranks : group_by(ranks, [&](int rank) { return seats_[rank].machine(); })) {
    std::erase_if(local_ranks, [&](int rank) { return (seats_[rank].*mask).none(); });
    std::unordered_set<CpuMask> candidates;
    for (const int rank : local_ranks) candidates.insert(seats_[rank].*mask);
    candidates.insert_range(merge_overlapping_masks(candidates));
    // Launchers give masks that are nested or disjoint, so trying these sets finds any shortage.
    for (const CpuMask& candidate : candidates) {
      std::vector<int> confined = local_ranks;
      std::erase_if(confined, [&](int rank) { return (seats_[rank].*mask & ~candidate).any(); });
      if (confined.size() > candidate.count()) oversubscribed.insert(confined.begin(), confined.end());
    }
  }
  return {oversubscribed.begin(), oversubscribed.end()};
}

std::vector<int> Placement::sharing_cores(std::span<const int> ranks) const {
  return find_oversubscribed(ranks, &Seat::cpus);
}

std::vector<int> Placement::find_smt_siblings() const {
  const std::vector<int> ranks = first_ranks(size());
  std::vector<int> siblings;
  std::ranges::set_difference(find_oversubscribed(ranks, &Seat::cores), sharing_cores(ranks),
                              std::back_inserter(siblings));
  return siblings;
}

// A mask of several cores that all ranks of a machine have is the job's allocation, not a binding.
std::vector<int> Placement::find_bound_ranks() const {
  std::vector<int> bound_ranks;
  for (const auto& local_ranks :
       group_by(first_ranks(size()), [&](int rank) { return seats_[rank].machine(); })) {
    CpuMask all;
    for (const int rank : local_ranks) all |= seats_[rank].cpus;
    for (const int rank : local_ranks) {
      const Seat& seat = seats_[rank];
      const bool has_one_core = seat.cores.count() == 1 || seat.cpus.count() == 1;
      if (has_one_core || (local_ranks.size() > 1 ? seat.cpus != all : seat.is_restricted))
        bound_ranks.push_back(rank);
    }
  }
  return bound_ranks;
}

std::vector<RankPlace> Placement::describe() const {
  std::vector<RankPlace> places;
  for (const Seat& seat : seats_) {
    places.push_back({.host = std::string(seat.host()),
                      .cpus = format_mask(seat.cpus),
                      .cores = format_mask(seat.cores),
                      .numa_nodes = format_mask(std::bitset<64>(seat.numa_nodes))});
    if (!seat.has_gpu()) continue;
    places.back().gpu = {
        .name = seat.gpu_name.data(),
        .uuid = seat.gpu_uuid.data(),
        .pci_address = seat.gpu_pci_address.data(),
        .numa_node = seat.gpu_numa_node >= 0 ? std::optional(seat.gpu_numa_node) : std::nullopt,
        .shared = on_gpu_of(static_cast<int>(places.size()) - 1).size() > 1};
  }
  for (const int rank : sharing_cores(first_ranks(size()))) places[rank].shares_core = true;
  for (const int rank : find_smt_siblings()) places[rank].shares_core = true;
  for (const int rank : find_bound_ranks()) places[rank].bound = true;
  return places;
}

std::string parse_cpu_model(std::istream& cpuinfo) {
  // arm64 has no model name, and POWER calls it cpu.
  std::string implementer;
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 2) continue;
    if (fields.front() == "model name" || fields.front() == "cpu") return std::string(fields.back());
    if (fields.front() == "CPU implementer") implementer = fields.back();
    if (fields.front() == "CPU part")
      return fmt::format("Arm implementer {} part {}", implementer, fields.back());
  }
  return "";
}

std::string cpu_model() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  return parse_cpu_model(cpuinfo);
}

}  // namespace fabmark

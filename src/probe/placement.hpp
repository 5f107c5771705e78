#pragma once

#include <array>
#include <istream>
#include <span>
#include <string_view>
#include <vector>

#include "gpu/gpu.hpp"
#include "model/result.hpp"
#include "probe/cpu_topology.hpp"

namespace fabmark {

// Where one rank runs. Plain bytes, so that it can be sent.
struct Seat {
  std::array<char, 65> host_name{};
  // The kernel's boot id. Containers and namespaces that share cores and memory have different host names.
  std::array<char, 37> machine_id{};
  CpuMask cpus;                  // empty if unknown
  CpuMask cores;                 // those that contain `cpus`; empty if unknown
  std::uint64_t numa_nodes = 0;  // a bit for each node that is local to `cpus`
  bool is_restricted = false;    // `cpus` lacks some CPU that the control group allows
  std::array<char, 64> gpu_name{};
  std::array<char, 41> gpu_uuid{};
  std::array<char, 17> gpu_pci_address{};
  int gpu_numa_node = -1;
  std::size_t nccl_host = 0;  // from NCCL_HOSTID, with which NCCL takes ranks on one GPU for separate hosts

  bool has_gpu() const { return gpu_uuid[0] != 0; }

  std::string_view host() const { return host_name.data(); }
  std::string_view machine() const { return machine_id.data(); }

  // Call it first before MPI_Init; see CpuTopology::load.
  static Seat of_this_process(const std::optional<gpu::Identity>& gpu = std::nullopt);
};

// Where all ranks run.
class Placement {
 public:
  explicit Placement(std::vector<Seat> seats);

  int size() const { return static_cast<int>(seats_.size()); }
  const Seat& operator[](int rank) const { return seats_[rank]; }

  // The ranks of each host, in the order of Circumstances::hosts().
  const std::vector<std::vector<int>>& hosts() const { return hosts_; }

  // Ranks 0 to `count` - 1.
  static std::vector<int> first_ranks(int count);
  // One end of each pair, then the other ends in the same order, on different hosts where that is possible.
  // The first is rank 0.
  std::vector<int> pairs(int count) const;

  std::vector<int> on_machine_of(int rank) const;
  // Only itself, for a rank without a GPU.
  std::vector<int> on_gpu_of(int rank) const;
  bool nccl_sees_shared_gpu(std::span<const int> ranks) const;
  int count_hosts(std::span<const int> ranks) const;
  // Those of `ranks` that cannot each have a CPU while all of `ranks` run.
  std::vector<int> sharing_cores(std::span<const int> ranks) const;
  // Those that can each have a logical CPU but not a core, while all ranks run.
  std::vector<int> find_smt_siblings() const;

  std::vector<RankPlace> describe() const;

 private:
  // Those of `ranks` that cannot each have an element of their `mask`.
  std::vector<int> find_oversubscribed(std::span<const int> ranks, CpuMask Seat::* mask) const;
  std::vector<int> find_bound_ranks() const;

  std::vector<Seat> seats_;
  std::vector<std::vector<int>> hosts_;
};

std::string cpu_model();
// From the text of /proc/cpuinfo; empty if it does not identify the CPU.
std::string parse_cpu_model(std::istream& cpuinfo);

}  // namespace fabmark

#include "probe/host_limits.hpp"

#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

constexpr int kMostNumaNodes = 64;

// In a child, because a seccomp filter may kill the caller.
int try_single_copy() {
  const pid_t child = fork();
  if (child == 0) {
    std::array<char, 2> bytes{};
    const iovec from{bytes.data(), 1};
    const iovec into{&bytes[1], 1};
    _exit(process_vm_readv(getpid(), &into, 1, &from, 1, 0) == 1 ? 0 : errno);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) return 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

// Version 2 of control groups keeps quota and period in one file, version 1 in two.
void note_quota(const std::filesystem::path& group, HostLimits& limits) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0 || (limits.cpu_quota > 0 && limits.cpu_quota < quota / period)) return;
  struct stat folder{};
  stat(group.c_str(), &folder);
  limits.cpu_quota = quota / period;
  limits.quota_group = folder.st_ino;
}

// The folders of this process's control group and of those above it, where Slurm sets a job's limits.
std::vector<std::filesystem::path> control_groups(const std::filesystem::path& root,
                                                  std::string_view controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> parts = split(line, ':');
    if (parts.size() < 3 || (!parts[1].empty() && std::ranges::count(split(parts[1], ','), controller) == 0))
      continue;
    folders.push_back(root / "sys/fs/cgroup" / parts[1]);
    for (const auto& name : std::filesystem::path(parts[2]).relative_path())
      folders.push_back(folders.back() / name);
  }
  return folders;
}

// The bytes charged to `group` that the kernel cannot reclaim. Shared memory is not on the file lists.
std::uint64_t read_unreclaimable_bytes(const std::filesystem::path& group) {
  std::uint64_t usage = 0;
  const bool is_version_2 = static_cast<bool>(std::ifstream(group / "memory.current") >> usage);
  if (!is_version_2) std::ifstream(group / "memory.usage_in_bytes") >> usage;
  // In version 1, only the total_ counters include the groups below.
  const std::string prefix = is_version_2 ? "" : "total_";
  std::ifstream statistics(group / "memory.stat");
  std::string name;
  for (std::uint64_t bytes = 0; statistics >> name >> bytes;) {
    if (name == prefix + "active_file" || name == prefix + "inactive_file" || name == "slab_reclaimable")
      usage -= std::min(usage, bytes);
  }
  return usage;
}

void read_adapter_nodes(const std::filesystem::path& root, HostLimits& limits) {
  std::error_code none;
  for (const auto& adapter : std::filesystem::directory_iterator(root / "sys/class/infiniband", none)) {
    int node = -1;
    std::ifstream(adapter.path() / "device/numa_node") >> node;
    if (node >= 0 && node < kMostNumaNodes) limits.adapter_nodes |= 1ULL << node;
  }
}

}  // namespace

HostLimits HostLimits::of_this_process(const std::filesystem::path& root) {
  std::error_code missing;
  const std::uint64_t free = std::filesystem::space(root / "dev/shm", missing).available;
  HostLimits limits{.single_copy_error = try_single_copy(), .free_shared_memory = missing ? 0 : free};
  for (const auto& group : control_groups(root, "cpu")) note_quota(group, limits);
  read_adapter_nodes(root, limits);
  return limits;
}

std::uint64_t available_host_memory(const std::filesystem::path& root) {
  std::ifstream info(root / "proc/meminfo");
  for (std::string word; info >> word && word != "MemAvailable:";) {
  }
  std::uint64_t kibibytes = 0;
  std::uint64_t least = info >> kibibytes ? kibibytes * kKiB : UINT64_MAX;
  for (const auto& group : control_groups(root, "memory")) {
    // Above memory.high the kernel throttles the group.
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      if (std::uint64_t limit = 0; std::ifstream(group / name) >> limit)
        least = std::min(least, limit - std::min(limit, read_unreclaimable_bytes(group)));
    }
  }
  return least;
}

}  // namespace fabmark

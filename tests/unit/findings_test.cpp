#include "analysis/findings.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "model/units.hpp"
#include "probe/hazards.hpp"
#include "property.hpp"

namespace fabmark {
namespace {

Findings found_by(void (*finder)(const Result&, Findings&), const Result& result) {
  Findings findings;
  finder(result, findings);
  return findings;
}

// Each takes 1 us plus 1 us a KiB; `slowed` takes ten times that from 32 to 128 KiB.
Result collectives_with_slow(std::string_view slowed) {
  Result result{.complete = true, .circumstances = {.library = "Open MPI v4.1.4"}, .method = Method{}};
  for (const char* name : {"bcast", "reduce", "allreduce", "gather", "allgather", "alltoall"}) {
    Series series{.benchmark = name, .ranks = 2};
    if (series.benchmark.ends_with("reduce")) series.variant = {{"datatype", "float"}, {"op", "sum"}};
    for (std::uint64_t bytes = 4; bytes <= kMiB; bytes *= 2) {
      const bool is_slow = name == slowed && bytes >= 32 * kKiB && bytes <= 128 * kKiB;
      result.measurements.push_back({.point = {series, bytes},
                                     .time_us = (1 + static_cast<double>(bytes) / 1024) * (is_slow ? 10 : 1),
                                     .bus_bandwidth_mb_s = 1});
    }
  }
  return result;
}

TEST(Guidelines, NameTheSlowCollectiveAndNoOther) {
  EXPECT_THAT(found_by(find_guideline_breaches, collectives_with_slow("")), testing::IsEmpty());
  for (const char* name : {"bcast", "reduce", "allreduce", "gather", "allgather", "alltoall"}) {
    const Findings findings = found_by(find_guideline_breaches, collectives_with_slow(name));
    ASSERT_EQ(findings.size(), 1) << name;
    EXPECT_EQ(findings[0].severity, Severity::warning);
    EXPECT_EQ(findings[0].details.at("to_bytes"), Detail(128 * kKiB));
    EXPECT_THAT(findings[0].message, testing::HasSubstr(fmt::format("coll_tuned_{}_algorithm", name)));
  }
}

TEST(Guidelines, NeedTheIntervalsApart) {
  Result result = collectives_with_slow("bcast");
  for (Measurement& m : result.measurements) m.time_low_us = m.time_us.value_or(0) / 8;
  EXPECT_THAT(found_by(find_guideline_breaches, result), testing::IsEmpty());
}

TEST(MachineChanged, GivesBothStates) {
  Result result{.measurements = {{.point = {{"latency"}, 8},
                                  .samples_us = {1, 1, 9, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}}}};
  result.circumstances.reference.assign(10, {0, 1e4, 105});
  result.circumstances.reference[3].cache_line_ns = 9000;
  EXPECT_THAT(found_by(find_machine_changed, result), testing::IsEmpty());

  std::fill_n(result.measurements[0].samples_us.begin(), 6, 3);
  EXPECT_THAT(found_by(find_machine_changed, result).at(0).message,
              testing::ContainsRegex("1.00 us.*3.00 us"));
  std::fill_n(result.circumstances.reference.begin(), 4, ReferenceSample{0, 1e4, 445});
  EXPECT_THAT(found_by(find_machine_changed, result).at(0).message, testing::ContainsRegex("105 ns.*445 ns"));
}

TEST(HostLimits, ReadTheTightestQuotaAndTheNumaNodes) {
  const std::filesystem::path root =
      std::filesystem::path(testing::TempDir()) / fmt::format("limits-{}", getpid());
  for (const auto& [name, text] : {std::pair{"proc/self/cgroup", "3:cpuset:/x\n0::/job/step"},
                                   {"sys/fs/cgroup/cpu.max", "max 100000"},
                                   {"sys/fs/cgroup/job/cpu.max", "150000 100000"},
                                   {"sys/fs/cgroup/job/step/cpu.max", "400000 100000"},
                                   {"sys/fs/cgroup/job/memory.max", "5000"},
                                   {"sys/fs/cgroup/job/step/memory.max", "max"},
                                   {"proc/meminfo", "MemFree: 1 kB\nMemAvailable: 8 kB"},
                                   {"sys/class/infiniband/mlx5_0/device/numa_node", "0"}}) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const HostLimits limits = HostLimits::of_this_process(root);
  EXPECT_EQ(available_host_memory(root), 5000);
  std::filesystem::remove_all(root);
  EXPECT_EQ(limits.cpu_quota, 1.5);
  EXPECT_EQ(limits.adapter_nodes, 0b01);
}

std::uint64_t get_available_memory_with(const std::map<std::string, std::string>& files) {
  const auto root = std::filesystem::path(testing::TempDir()) / fmt::format("memory-{}", getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const std::uint64_t available = available_host_memory(root);
  std::filesystem::remove_all(root);
  return available;
}

TEST(AvailableHostMemory, SubtractsUnreclaimableUsageAtEachCgroupLevel) {
  std::map<std::string, std::string> files{
      {"proc/self/cgroup", "0::/job/step"},
      {"sys/fs/cgroup/job/memory.max", "5000"},
      {"sys/fs/cgroup/job/memory.current", "4000"},
      {"sys/fs/cgroup/job/memory.stat", "file 1500\nshmem 1000\ninactive_file 300\nactive_file 200"},
      {"sys/fs/cgroup/job/step/memory.max", "3000"},
      {"sys/fs/cgroup/job/step/memory.current", "1000"}};
  EXPECT_EQ(get_available_memory_with(files), 1500);
  files["sys/fs/cgroup/job/step/memory.high"] = "900";
  EXPECT_EQ(get_available_memory_with(files), 0);
}

TEST(AvailableHostMemory, UsesHierarchicalCountersOfCgroupVersion1) {
  EXPECT_EQ(get_available_memory_with(
                {{"proc/self/cgroup", "4:memory:/job"},
                 {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000"},
                 {"sys/fs/cgroup/memory/job/memory.usage_in_bytes", "4000"},
                 {"sys/fs/cgroup/memory/job/memory.stat", "inactive_file 100\ntotal_inactive_file 700"}}),
            1700);
}

TEST(Hazards, FollowFromWhereRanksSit) {
  std::vector<Seat> seats(3);
  for (Seat& seat : seats) seat.numa_nodes = 1;
  for (std::size_t rank = 0; rank < seats.size(); ++rank) seats[rank].cores.set(rank);
  seats[2].host_name[0] = seats[2].machine_id[0] = 'b';
  std::vector<HostLimits> limits(3, {.free_shared_memory = kGiB, .cpu_quota = 2, .adapter_nodes = 1});
  const auto kinds = [&](const std::vector<int>& domains) {
    std::vector<std::string> found;
    for (const Hazard& one : placement_hazards(Placement(seats), limits, domains, ""))
      found.push_back(one.kind + " " + format_ranges(one.ranks));
    return found;
  };
  EXPECT_THAT(kinds({0, 0, 2}), testing::IsEmpty());
  EXPECT_THAT(kinds({0, 0, 0}), testing::ElementsAre("hosts-share-memory 0-2"));
  EXPECT_THAT(kinds({0, 1, 2}), testing::ElementsAre("host-is-split 0-1"));
  limits[0].cpu_quota = limits[1].cpu_quota = 1.5;
  seats[2].numa_nodes = 2;
  seats[1].gpu_numa_node = 1;
  EXPECT_THAT(kinds({0, 0, 2}), testing::ElementsAre("cpu-quota 0-1", "far-gpu 1", "far-adapter 2"));
  seats[0].cores.reset();
  EXPECT_THAT(kinds({0, 0, 2}), testing::Contains("unknown-topology 0"));
}

}  // namespace
}  // namespace fabmark

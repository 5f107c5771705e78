#include "probe/cpu_topology.hpp"

#include <cstdlib>

#include "analysis/findings.hpp"
#include "model/circumstances.hpp"
#include "model/units.hpp"
#include "probe/hazards.hpp"
#include "property.hpp"

namespace fabmark {
namespace {

// Two NUMA nodes of two cores each. As on Linux, CPUs n and n + 4 are the hardware threads of core n.
CpuTopology load_smt_topology(bool with_caches = false) {
  setenv("HWLOC_SYNTHETIC",
         "pack:1 l3:1(size=8388608) group:2 [numa] l1d:2(size=32768) core:1 pu:2(indexes=0,4,1,5,2,6,3,7)",
         1);
  CpuTopology topology = CpuTopology::load(with_caches);
  unsetenv("HWLOC_SYNTHETIC");
  return topology;
}

// A run on one such host, with an affinity mask for each rank.
Result make_result_with_masks(const std::vector<CpuMask>& masks, bool is_restricted = true) {
  const CpuTopology topology = load_smt_topology();
  std::vector<Seat> seats;
  seats.reserve(masks.size());
  for (const CpuMask& mask : masks) {
    seats.push_back({.cpus = mask,
                     .cores = topology.get_cores(mask),
                     .numa_nodes = topology.get_numa_nodes(mask),
                     .is_restricted = is_restricted});
  }
  const Placement placement(seats);
  const std::vector<HostLimits> limits(masks.size(), {.free_shared_memory = kGiB});
  return {
      .circumstances = {.ranks = placement.describe(),
                        .hazards = placement_hazards(placement, limits, std::vector<int>(masks.size()), "")}};
}

std::vector<std::string> get_placement_messages(const std::vector<CpuMask>& masks,
                                                bool is_restricted = true) {
  const Result result = make_result_with_masks(masks, is_restricted);
  Findings findings;
  for (auto* const find : {find_shared_core, find_unbound, find_hazards}) find(result, findings);
  std::vector<std::string> messages;
  messages.reserve(findings.size());
  for (const Finding& finding : findings) messages.push_back(finding.message);
  return messages;
}

TEST(CpuTopology, MapsCpusToCoresNumaNodesAndCaches) {
  const CpuTopology topology = load_smt_topology(true);
  EXPECT_EQ(topology.get_cores(0b0001'0001), 0b0001);
  EXPECT_EQ(topology.get_cores(0b1000'0010), 0b1010);
  EXPECT_EQ(topology.get_numa_nodes(0b0100'1000), 0b10);
  EXPECT_THAT(topology.cpus.at(5).cache_bytes, testing::ElementsAre(32 * kKiB, 8 * kMiB));
  EXPECT_EQ(load_smt_topology(false).get_numa_nodes(0b0100'1000), 0b10);
}

TEST(CpuTopology, GivesNoCoresForMaskWithUnknownCpu) {
  EXPECT_TRUE(load_smt_topology().get_cores(0b1'0000'0001).none());
}

TEST(CpuTopology, RestoresPluginPath) {
  setenv("HWLOC_PLUGINS_PATH", "/plugins", 1);
  load_smt_topology();
  EXPECT_STREQ(std::getenv("HWLOC_PLUGINS_PATH"), "/plugins");
  unsetenv("HWLOC_PLUGINS_PATH");
  load_smt_topology();
  EXPECT_EQ(std::getenv("HWLOC_PLUGINS_PATH"), nullptr);
}

TEST(PlacementFindings, WarnAboutHardwareThreadsOfOneCore) {
  const auto warns_about_smt =
      testing::ElementsAre(testing::ContainsRegex("Ranks 0-1 .*--hint=nomultithread"));
  EXPECT_THAT(get_placement_messages({0b0000'0001, 0b0001'0000, 0b0000'0010}), warns_about_smt);
  EXPECT_THAT(get_placement_messages({0b0001'0001, 0b0001'0001}), warns_about_smt);
  EXPECT_THAT(get_placement_messages({0b0001'0001, 0b0010'0010}), testing::IsEmpty());
  EXPECT_THAT(get_placement_messages({0b1, 0b1}),
              testing::ElementsAre(testing::HasSubstr("show the scheduler")));
}

TEST(PlacementFindings, TreatCommonMaskOfSeveralCoresAsUnbound) {
  const auto reports_unbound = testing::ElementsAre(testing::HasSubstr("not bound"));
  EXPECT_THAT(get_placement_messages({0b0011, 0b0011}), reports_unbound);
  EXPECT_THAT(get_placement_messages({0b0011, 0b0011, 0b1100, 0b1100}), testing::IsEmpty());
  EXPECT_THAT(get_placement_messages({0b0011}, false), reports_unbound);
  EXPECT_THAT(get_placement_messages({0b0011}, true), testing::IsEmpty());
}

TEST(Placement, RecordsCoresAndNumaNodes) {
  const RankPlace rank = make_result_with_masks({0b0100'0100, 0b1}).circumstances.ranks.front();
  EXPECT_EQ(rank.cpus, "2,6");
  EXPECT_EQ(rank.cores, "2");
  EXPECT_EQ(rank.numa_nodes, "1");
}

TEST(Placement, DoesNotTreatUnknownMasksAsOversubscribed) {
  EXPECT_THAT(Placement(std::vector<Seat>(2)).sharing_cores(std::array{0, 1}), testing::IsEmpty());
}

TEST(DescribeBinding, GivesCommonMaskWhateverTheStoredBoundFlag) {
  Circumstances run = make_result_with_masks({0b0011, 0b0011}).circumstances;
  EXPECT_EQ(describe_binding(run), "none, within CPUs 0-1");
  for (RankPlace& rank : run.ranks) rank.bound = true;
  EXPECT_EQ(describe_binding(run), "none, within CPUs 0-1");
}

TEST(ParseCpuModel, FallsBackToImplementerAndPart) {
  std::istringstream x86("processor\t: 0\ncpu family\t: 25\nmodel name\t: AMD EPYC 7763\n");
  EXPECT_EQ(parse_cpu_model(x86), "AMD EPYC 7763");
  std::istringstream arm("processor\t: 0\nCPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: 0xd4f\n");
  EXPECT_EQ(parse_cpu_model(arm), "Arm implementer 0x41 part 0xd4f");
}

}  // namespace
}  // namespace fabmark

#include <arpa/inet.h>
#include <gmock/gmock.h>

#include "comm/multicast_transfer.hpp"
#include "model/error.hpp"
#include "probe/settings.hpp"

namespace fabmark {
namespace {

struct TestAdapter {
  std::string_view name;
  const char* address;
  int megabits = 0;
};

HostInterfaces host_with_adapters(std::vector<TestAdapter> adapters) {
  HostInterfaces host;
  adapters.insert(adapters.begin(), {{"lo", "127.0.0.1"}, {"docker0", "172.17.0.1", 400'000}});
  for (const auto& [name, address, megabits] : adapters) {
    NetworkInterface& slot = host.slots.at(host.count++);
    slot = {.address = inet_addr(address),
            .mask = inet_addr("255.255.255.0"),
            .megabits = megabits,
            .is_loopback = name == "lo"};
    name.copy(slot.label.data(), name.size());
  }
  return host;
}

std::string chosen_adapters(const std::vector<HostInterfaces>& ranks, std::string_view wanted = "auto") {
  std::string names;
  for (const NetworkInterface& one : choose_interfaces(ranks, wanted)) names += std::string(one.name()) + " ";
  return names;
}

}  // namespace

TEST(Multicast, TakesTheFastestSubnetThatJoinsTheHosts) {
  const auto a = host_with_adapters({{"eth0", "10.0.0.1", 1000}, {"ib0", "10.1.0.1", 100'000}});
  const auto b = host_with_adapters({{"ib1", "10.1.0.2", 100'000}, {"eth0", "10.0.0.2", 1000}});
  const auto without_ib = host_with_adapters({{"eno1", "10.0.0.3", 1000}});
  const auto elsewhere = host_with_adapters({{"eth0", "10.9.0.1", 1000}});
  EXPECT_EQ(chosen_adapters({a, a}), "lo lo ");
  EXPECT_EQ(chosen_adapters({a, a, b}), "ib0 ib0 ib1 ");
  EXPECT_EQ(chosen_adapters({a, b, without_ib}), "eth0 eth0 eno1 ");
  EXPECT_EQ(chosen_adapters({a, b}, "eth0"), "eth0 eth0 ");
  EXPECT_THROW(chosen_adapters({a, elsewhere}), UsageError);
  EXPECT_THROW(chosen_adapters({a, b}, "ib0"), UsageError);
}

TEST(Multicast, DatagramsCoverEachByteOnce) {
  constexpr std::size_t kStride = 32;
  for (std::size_t bytes = 0; bytes <= kStride; ++bytes) {
    std::vector<std::byte> buffer(3 * kStride);
    const Cargo cargo({buffer.data(), bytes}, 3, kStride, 8);
    std::vector<int> covered(buffer.size());
    for (std::uint64_t index = 0; index < cargo.datagrams(); ++index) {
      for (const std::byte& byte : cargo.part(index)) ++covered.at(&byte - buffer.data());
    }
    EXPECT_GE(cargo.datagrams(), 3U);
    for (std::size_t i = 0; i < covered.size(); ++i) EXPECT_EQ(covered[i], i % kStride < bytes ? 1 : 0);
  }
}

TEST(Multicast, TheLibrariesOwnSwitchesAreRecorded) {
  for (const std::string entry :
       {"MV2_USE_MCAST=1", "MV2_MCAST_NUM_NODES_THRESHOLD=2", "MV2_ENABLE_SHARP=1",
        "MVP_ALLREDUCE_INTRA_ALGORITHM=osu_sharp", "OMPI_MCA_coll_hcoll_enable=1", "HCOLL_ENABLE_MCAST_ALL=1",
        "HCOLL_ENABLE_SHARP=3", "OMPI_MCA_coll_ucc_enable=1", "OMPI_MCA_coll_ucc_priority=100",
        "UCC_TL_MLX5_MCAST_ENABLE=1", "UCC_TL_MLX5_MCAST_NET_DEVICE=mlx5_0:1", "UCC_TL_SHARP_TUNE=inf",
        "SHARP_COLL_ENABLE_SAT=1", "MPIR_CVAR_CH4_UCX_ENABLE_UCC=1", "MPIR_CVAR_ENABLE_HCOLL=1",
        "I_MPI_COLL_EXTERNAL=hcoll", "NCCL_COLLNET_ENABLE=1"}) {
    const std::array<const char*, 2> environment{entry.c_str(), nullptr};
    const std::size_t equals = entry.find('=');
    EXPECT_THAT(tuning_variables(environment.data()),
                testing::ElementsAre(testing::Pair(entry.substr(0, equals), entry.substr(equals + 1))));
  }
}

}  // namespace fabmark

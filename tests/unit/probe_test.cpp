#include "probe/placement.hpp"
#include "probe/settings.hpp"
#include "property.hpp"

namespace fabmark {
namespace {

// One letter a rank, naming its host.
Placement placed(std::string_view hosts, const std::vector<unsigned>& masks = {}) {
  std::vector<Seat> seats(hosts.size());
  for (std::size_t rank = 0; rank < seats.size(); ++rank) {
    seats[rank].host_name[0] = seats[rank].machine_id[0] = hosts[rank];
    if (!masks.empty()) seats[rank].cpus = masks[rank];
  }
  return Placement(seats);
}

}  // namespace

using testing::ElementsAre;

TEST(Placement, PairsCrossHostsHoweverRanksWereDealt) {
  EXPECT_THAT(placed("aabb").pairs(1), ElementsAre(0, 2));
  EXPECT_THAT(placed("abab").pairs(2), ElementsAre(0, 2, 1, 3));
  EXPECT_THAT(placed("aaab").pairs(1), ElementsAre(0, 3));
  EXPECT_THAT(placed("aaaa").pairs(1), ElementsAre(0, 1));
}

TEST(Placement, FindsRanksThatCannotEachHaveACore) {
  const std::vector all{0, 1, 2};
  EXPECT_THAT(placed("aaa", {0b1, 0b1, 0b110}).sharing_cores(all), ElementsAre(0, 1));
  EXPECT_THAT(placed("aaa", {0b11, 0b11, 0b11}).sharing_cores(all), ElementsAre(0, 1, 2));
  EXPECT_THAT(placed("aaa", {0b1, 0b1, 0b10}).sharing_cores(all), ElementsAre(0, 1));
  EXPECT_THAT(placed("aaaa", {0b011, 0b011, 0b110, 0b110}).sharing_cores(std::array{0, 1, 2, 3}),
              ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(placed("aab", {0b11, 0b11, 0b1}).sharing_cores(all), ElementsAre());
}

TEST(Settings, KeepTuningAndLeaveOutSecrets) {
  const std::vector<const char*> environment{
      "UCX_TLS=rc,sm",
      "UCX_IB_PKEY=0x7fff",
      "HOME=/home/x",
      "OMPI_MCA_orte_precondition_transports=0123456789abcdef-0123456789abcdef",
      "FI_CXI_AUTH_KEY=1",
      "PSM2_ODD=4f9a81c2d07b33e1",
      nullptr};
  using testing::Pair;
  EXPECT_THAT(
      tuning_variables(environment.data()),
      ElementsAre(Pair("PSM2_ODD", "(withheld)"), Pair("UCX_IB_PKEY", "0x7fff"), Pair("UCX_TLS", "rc,sm")));
}

}  // namespace fabmark

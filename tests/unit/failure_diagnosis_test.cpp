#include "measure/failure_diagnosis.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace fabmark {
namespace {

constexpr auto kResponsive = RankStatus::State::responsive;
constexpr auto kUnresponsive = RankStatus::State::unresponsive;

FailureDiagnosis diagnose_from_root(const std::vector<RankStatus>& statuses) {
  return diagnose_failure(statuses, 0).value_or(FailureDiagnosis{});
}

TEST(DiagnoseFailure, BlamesNoHostBehindFirewall) {
  EXPECT_EQ(diagnose_from_root({{"a", kResponsive}, {"b"}, {"c"}}).description, "");
}

TEST(DiagnoseFailure, NamesUnresponsiveHost) {
  const auto diagnosis = diagnose_from_root({{"a", kResponsive}, {"b", kUnresponsive}, {"b", kUnresponsive}});
  EXPECT_EQ(diagnosis.description, "no response from host b (ranks 1, 2)");
  EXPECT_EQ(diagnosis.host, "b");
}

TEST(DiagnoseFailure, NamesReporterHostWhenNoOtherResponds) {
  EXPECT_EQ(diagnose_from_root({{"a", kResponsive}, {"b", kUnresponsive}, {"c", kUnresponsive}}).host, "a");
  EXPECT_EQ(diagnose_from_root({{"a", kResponsive, "eth0"}, {"b", kUnresponsive}}).host, "a");
}

TEST(DiagnoseFailure, NamesLostLinkOfResponsiveHost) {
  EXPECT_EQ(diagnose_from_root({{"a", kResponsive}, {"b", kResponsive, "mlx5_0:1"}}).description,
            "mlx5_0:1 went down on host b (rank 1)");
}

TEST(DiagnoseFailure, LeavesHostEmptyWhenSeveralFail) {
  const auto diagnosis = diagnose_from_root(
      {{"a", kResponsive}, {"b", kResponsive}, {"c", kUnresponsive}, {"d", kUnresponsive}});
  EXPECT_EQ(diagnosis.description, "no response from host c (rank 2); no response from host d (rank 3)");
  EXPECT_EQ(diagnosis.host, "");
}

}  // namespace
}  // namespace fabmark

#include <gmock/gmock.h>

#include <random>

#include "analysis/comparison.hpp"
#include "analysis/link_ranking.hpp"

namespace fabmark {
namespace {

struct LinkScenario {
  double bandwidth_mb_s = 119;
  double latency_us = 13;
  std::map<int, double> slow_senders;  // MB/s by host index
  bool is_confirmed = true;
  double cache_line_ns = 100;
};

// A result of `links` on hosts n0 to n7.
Result make_links_result(const LinkScenario& scenario) {
  constexpr int kHostCount = 8;
  Result result{.complete = true, .method = Method{}};
  result.circumstances.reference = {{0, 1e4, scenario.cache_line_ns}};
  for (int sender = 0; sender < kHostCount; ++sender) {
    result.circumstances.ranks.push_back({.host = fmt::format("n{}", sender)});
    const bool is_slow = scenario.slow_senders.contains(sender);
    for (int receiver = 0; receiver < kHostCount; ++receiver) {
      if (receiver == sender) continue;
      result.links.push_back({sender, receiver, scenario.latency_us,
                              is_slow ? scenario.slow_senders.at(sender) : scenario.bandwidth_mb_s,
                              is_slow && scenario.is_confirmed});
    }
  }
  result.measurements = link_summary(result.links, kMiB);
  return result;
}

Comparison compare_link_scenarios(const LinkScenario& baseline, const LinkScenario& candidate) {
  return compare({"old", {make_links_result(baseline)}}, {"new", {make_links_result(candidate)}}, {});
}

auto has_region(const std::string& message) {
  return testing::Contains(testing::Field(&MapRegion::message, testing::HasSubstr(message)));
}

TEST(CompareLinks, NamesAHostThatBecameSlow) {
  const Comparison comparison = compare_link_scenarios({}, {.slow_senders = {{5, 11.8}}});
  EXPECT_EQ(comparison.outcome, ComparisonOutcome::slower);
  EXPECT_THAT(comparison.regions, has_region("link n5 sending) is 10x slower at 1 MiB"));
  EXPECT_EQ(compare_link_scenarios({.slow_senders = {{5, 11.9}}}, {}).outcome, ComparisonOutcome::pass);
}

TEST(CompareLinks, FindsANewFaultBehindTheSlowestLink) {
  const LinkScenario baseline{.slow_senders = {{3, 11.9}}};
  EXPECT_EQ(compare_link_scenarios(baseline, baseline).outcome, ComparisonOutcome::pass);
  EXPECT_THAT(compare_link_scenarios(baseline, {.slow_senders = {{3, 11.9}, {5, 59.5}}}).regions,
              has_region("link n5 sending) is 2.0x slower"));
  EXPECT_EQ(compare_link_scenarios(baseline, {.slow_senders = {{5, 11.9}}}).outcome,
            ComparisonOutcome::slower);
}

TEST(CompareLinks, FindsAChangeOfAllLinks) {
  EXPECT_THAT(compare_link_scenarios({}, {.bandwidth_mb_s = 60}).regions,
              has_region("link usual) is 1.98x slower at 1 MiB"));
  EXPECT_THAT(compare_link_scenarios({}, {.latency_us = 52}).regions,
              has_region("link usual) is 4.0x slower at 8 B"));
  EXPECT_EQ(compare_link_scenarios({}, {.bandwidth_mb_s = 85}).outcome, ComparisonOutcome::inconclusive);
}

TEST(CompareLinks, AttributesOnlyAHostBoundLinkToTheMachine) {
  EXPECT_EQ(compare_link_scenarios({}, {.bandwidth_mb_s = 60, .cache_line_ns = 400}).outcome,
            ComparisonOutcome::slower);
  EXPECT_EQ(compare_link_scenarios({.bandwidth_mb_s = 4000}, {.bandwidth_mb_s = 2000, .cache_line_ns = 400})
                .outcome,
            ComparisonOutcome::inconclusive);
}

TEST(CompareLinks, NeedsALargerChangeOfAFastLink) {
  const LinkScenario baseline{.bandwidth_mb_s = 4000};
  EXPECT_EQ(compare_link_scenarios(baseline, {.bandwidth_mb_s = 2500}).outcome,
            ComparisonOutcome::inconclusive);
  EXPECT_EQ(compare_link_scenarios(baseline, {.bandwidth_mb_s = 2100}).outcome, ComparisonOutcome::slower);
}

TEST(CompareLinks, DoesNotCallCongestionARegression) {
  EXPECT_EQ(compare_link_scenarios({}, {.slow_senders = {{5, 50}}, .is_confirmed = false}).outcome,
            ComparisonOutcome::pass);
}

TEST(CompareLinks, GivesNoVerdictForASmallChangeInThreeLaunches) {
  const Comparison comparison = compare({"old", {make_links_result({}), make_links_result({})}},
                                        {"new", {make_links_result({.latency_us = 14.7})}}, {});
  EXPECT_THAT(comparison.regions, testing::IsEmpty());
  EXPECT_EQ(comparison.outcome, ComparisonOutcome::pass);
}

TEST(CompareLinks, RaisesNoFalseAlarmBetweenEqualClusters) {
  std::mt19937_64 random(1);
  const auto make_side = [&](int launch_count) {
    Contender side;
    for (int launch = 0; launch < launch_count; ++launch) {
      side.launches.push_back(
          make_links_result({.bandwidth_mb_s = 119 * std::lognormal_distribution(0.0, 0.03)(random),
                             .latency_us = 13 * std::lognormal_distribution(0.0, 0.1)(random)}));
    }
    return side;
  };
  for (int repeat = 0; repeat < 100; ++repeat)
    EXPECT_FALSE(compare(make_side(1 + repeat % 2), make_side(1), {}).has_regression()) << repeat;
}

}  // namespace
}  // namespace fabmark

#include "measure/company.hpp"

#include <gmock/gmock.h>

#include "benchmarks/planning/teams.hpp"

namespace fabmark {
namespace {

// The rates of two streams whose operations, back to back from time zero, end at these times.
std::vector<double> rates_of_streams(const std::vector<Nanoseconds>& ends) {
  std::vector<TeamTiming> timings;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const Nanoseconds begin = i % (ends.size() / 2) == 0 ? 0 : ends[i - 1];
    timings.push_back({begin, begin, ends[i]});
  }
  VisitReport report;
  judge_streams(timings, 2, 1, report);
  return report.stream_rates;
}

TEST(Streams, CountOnlyWhileAllAreRunning) {
  // A link of 0.03 operations a nanosecond, shared two to one until the first stream is done.
  EXPECT_THAT(rates_of_streams({50, 100, 150, 200, 100, 200, 233, 267}), testing::ElementsAre(0.02, 0.01));
}

TEST(Streams, DoNotTakeAGoodStartForTheirRate) {
  // The second had a link of 0.1 to itself for one operation, and then starved.
  const std::vector<double> rates = rates_of_streams({20, 30, 40, 50, 10, 60, 70, 80});
  EXPECT_DOUBLE_EQ(rates[0], 0.08);
  EXPECT_LT(rates[1], 0.04);
}

TEST(Streams, ReportTheTimingsOfTheSlowestStream) {
  const std::vector<TeamTiming> timings{{0, 0, 10}, {10, 10, 20}, {0, 0, 500}, {500, 500, 1000}};
  VisitReport report;
  judge_streams(timings, 2, 1, report);
  ASSERT_EQ(report.timings.size(), 1);
  EXPECT_EQ(report.timings.front().last_end, 500);
}

TEST(Streams, LieOnTheSameHostsHoweverRanksWereDealt) {
  const auto groups_on = [](std::string_view hosts) {
    std::vector<Seat> seats(hosts.size());
    for (std::size_t i = 0; i < hosts.size(); ++i) seats[i].host_name[0] = hosts[i];
    return spread_over_hosts(Placement(seats), 2, 3);
  };
  using Groups = std::vector<std::vector<int>>;
  EXPECT_EQ(groups_on("aabbcc"), (Groups{{0, 2, 4}, {1, 3, 5}}));
  EXPECT_EQ(groups_on("abcabc"), (Groups{{0, 1, 2}, {3, 4, 5}}));
}

}  // namespace
}  // namespace fabmark

#include <ranges>

#include "measure/pace.hpp"
#include "measure/tally.hpp"
#include "memory/host_buffer.hpp"
#include "memory/patterns.hpp"
#include "probe/in_flight.hpp"
#include "property.hpp"

namespace fabmark {

TEST(SharedClock, FollowsOffsetAndDrift) {
  const auto leader = [](Nanoseconds local) { return local + local / 10'000 + 5 * kSecond; };
  SharedClock clock;
  for (Nanoseconds local = 0; local <= 3 * kSecond; local += 20 * kMillisecond)
    clock.observe(local, leader(local));
  const Nanoseconds later = 3 * kSecond + 20 * kMillisecond;
  EXPECT_NEAR(clock.from_local(later), leader(later), 2);
  EXPECT_NEAR(clock.to_local(leader(later)), later, 2);
}

TEST(Pace, SpreadsEveryPointOverTheWholeRun) {
  const Pace pace(0.01, 0.02, 100, kMicrosecond);
  for (const Nanoseconds cost : {pace.visit_time(), 100 * pace.budget()}) {
    Pace::Standing point{.samples = 1, .sample_cost_ns = static_cast<double>(cost)};
    int last_round = 0;
    for (int round = 1; round <= pace.rounds(); ++round) {
      if (!pace.is_due(point, pace.allocate_samples({&point, 1}).front(), round)) continue;
      ++point.samples;
      last_round = round;
    }
    EXPECT_GE(point.samples, 10);
    EXPECT_GE(last_round, pace.rounds() - 1);
  }
}

TEST(Pace, GivesTheSharedBudgetToCheapPointsWithWideIntervals) {
  const Pace pace(std::nullopt, 0.02, 200, kMicrosecond);
  const auto make_point = [](double spread, double cost_ns) {
    return Pace::Standing{.samples = 10, .sample_cost_ns = cost_ns, .spread = spread, .calls_per_sample = 20};
  };
  const auto counts = pace.allocate_samples(
      std::vector{make_point(0.01, 1e5), make_point(0.15, 1e5), make_point(0.3, 1e5), make_point(0.3, 4e5)});
  EXPECT_EQ(counts[0], 9);
  EXPECT_GT(counts[2], counts[1]);
  EXPECT_GT(counts[2], counts[3]);
}

TEST(Pace, NeverExceedsTheSharedBudgetBeyondTheMinimumSamples) {
  check_property([] {
    std::vector<Pace::Standing> points(*rc::gen::inRange(1, 100));
    for (Pace::Standing& point : points) {
      point = {.samples = 5,
               .sample_cost_ns = 1e3 * *rc::gen::inRange(10, 100'000),
               .spread = 1e-3 * *rc::gen::inRange(0, 5000)};
    }
    const Pace pace(std::nullopt, 0.02, points.size(), kMicrosecond);
    double optional_ns = 0;
    for (const auto& [point, count] : std::views::zip(points, pace.allocate_samples(points))) {
      RC_ASSERT(count >= 10);
      optional_ns += (count - 10) * point.sample_cost_ns;
    }
    RC_ASSERT(optional_ns <= static_cast<double>(4 * pace.budget() * std::ssize(points)));
  });
}

TEST(InFlightBytes, GrowWithTheBandwidthDelayProduct) {
  EXPECT_EQ(compute_in_flight_bytes(0.12, 50'000), kMinInFlightBytes);
  EXPECT_EQ(compute_in_flight_bytes(50, 4'000), 16 * kMiB);
  EXPECT_EQ(compute_in_flight_bytes(400, 10'000), 256 * kMiB);
}

TEST(Tally, ACollectiveLastsUntilItsLastRankEnds) {
  const Case one{
      .point = {{.benchmark = "bcast"}, 1000}, .accounting = {.bytes = 1000}, .timed_singly = true};
  Tally tally(one, 0.02, 0);
  const TeamTiming timing{.first_begin = 0, .last_end = 8000, .summed_durations = 9000, .summed_ranks = 2};
  for (int visit = 0; visit < 10; ++visit)
    tally.record({.sample = {1, 1}}, {{timing}}, {}, kMicrosecond, true);
  const Measurement measurement = tally.measurement(true);
  EXPECT_EQ(measurement.time_us, 8);
  EXPECT_EQ(measurement.time_rank_mean_us, 4.5);
  EXPECT_EQ(measurement.bandwidth_mb_s, 125);
  EXPECT_EQ(measurement.stopped_by, "precision");
}

TEST(HostBuffer, FindsAnyChangedByte) {
  HostBuffer buffer(50'000);
  check_property([&] {
    const auto bytes = *rc::gen::inRange<std::uint64_t>(1, 50'000);
    const auto offset = *rc::gen::inRange<std::uint64_t>(0, bytes);
    buffer.fill(0, bytes, message_tile(0, 1));
    RC_ASSERT(!buffer.compare(0, bytes, message_tile(0, 1)));
    buffer.address()[offset] ^= std::byte{1};
    RC_ASSERT(buffer.compare(0, bytes, message_tile(0, 1))->offset == offset);
  });
}

TEST(Patterns, SumsOverManyRanksCannotOverflow) {
  const Reduction sum{&kElementTypes[1], kOperators.data(), 1000};
  int total = 0;
  for (int rank = 0; rank < sum.ranks; ++rank) total += std::to_integer<int>(sum.input(rank)[5]);
  EXPECT_EQ(std::to_integer<int>(sum.result(sum.ranks)[5]), total);
  EXPECT_THAT(total, testing::AllOf(testing::Gt(0), testing::Le(127)));
}

}  // namespace fabmark

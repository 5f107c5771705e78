#include "measure/stall_detector.hpp"

#include "property.hpp"

namespace fabmark {
namespace {

constexpr double kOperationNs = 2000;
constexpr double kStallNs = 1e6;

// `count` single operations, of which every `period`th stalls; none does if `period` is 0.
std::vector<TimedInterval> make_intervals(int count, int period) {
  std::vector<TimedInterval> intervals;
  intervals.reserve(count);
  for (int index = 1; index <= count; ++index)
    intervals.push_back({kOperationNs + (period > 0 && index % period == 0 ? kStallNs : 0), 1});
  return intervals;
}

void add_tail_trial(StallDetector& detector, int period, const Interruptions& interruptions = {}) {
  detector.add_trial(make_intervals(100, period), true, kOperationNs, 0, interruptions);
}

TEST(StallDetector, MeanAndMaximumCoverEveryOperation) {
  check_property([] {
    StallDetector detector;
    double total_ns = 0;
    double max_ns = 0;
    int operation_count = 0;
    for (int trial = *rc::gen::inRange(1, 20); trial > 0; --trial) {
      const TimedInterval interval{static_cast<double>(*rc::gen::inRange(1, 10'000'000)),
                                   *rc::gen::inRange(1, 500)};
      detector.add_trial({&interval, 1}, *rc::gen::arbitrary<bool>(), kOperationNs, 0, {});
      total_ns += interval.duration_ns;
      max_ns = std::max(max_ns, interval.duration_ns / interval.operation_count);
      operation_count += interval.operation_count;
    }
    RC_ASSERT(detector.get_mean_ns() == total_ns / operation_count);
    RC_ASSERT(detector.get_max_ns() == max_ns);
  });
}

TEST(StallDetector, ConfirmsAStallThatRecursInThreeTailTrials) {
  StallDetector detector;
  for (int trial = 0; trial < 2; ++trial) add_tail_trial(detector, 10);
  EXPECT_FALSE(detector.get_stall());
  EXPECT_EQ(detector.get_follow_up_count(), 30);
  add_tail_trial(detector, 10);
  EXPECT_EQ(detector.get_stall(),
            (Stall{.cause = "library", .count = 30, .length_us = 1000, .frequency = 0.1}));
  EXPECT_EQ(detector.get_follow_up_count(), 0);
}

TEST(StallDetector, RefutesAStallThatDoesNotRecur) {
  StallDetector detector;
  add_tail_trial(detector, 100);
  EXPECT_TRUE(detector.has_stalls());
  for (int trial = 0; trial < 2; ++trial) add_tail_trial(detector, 0);
  EXPECT_FALSE(detector.has_stalls());
  EXPECT_FALSE(detector.get_stall());
  EXPECT_EQ(detector.get_follow_up_count(), 0);
}

TEST(StallDetector, DoesNotRefuteAStallByDisturbedTrials) {
  StallDetector detector;
  add_tail_trial(detector, 10);
  for (int trial = 0; trial < 2; ++trial) add_tail_trial(detector, 10, {.off_cpu_ns = 10 * kMillisecond});
  EXPECT_GT(detector.get_follow_up_count(), 0);
}

TEST(StallDetector, AttributesStallsByTheKernelCounters) {
  StallDetector preempted;
  add_tail_trial(preempted, 10, {.off_cpu_ns = 10 * kMillisecond, .context_switch_count = 10});
  EXPECT_EQ(preempted.get_stall().value_or({}).cause, "machine");
  EXPECT_EQ(preempted.get_follow_up_count(), 0);
  StallDetector lossy;
  add_tail_trial(lossy, 100, {.retransmission_count = 1});
  EXPECT_EQ(lossy.get_stall().value_or({}).cause, "network");
}

TEST(StallDetector, IgnoresTheWaitForARateLimit) {
  StallDetector detector;
  for (int trial = 0; trial < 3; ++trial)
    detector.add_trial(make_intervals(100, 2), true, kOperationNs, kStallNs, {});
  EXPECT_FALSE(detector.get_stall());
}

}  // namespace
}  // namespace fabmark

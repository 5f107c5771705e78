#include "stats/quantiles.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "property.hpp"

namespace fabmark {

TEST(Quantiles, KnownValues) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_DOUBLE_EQ(quantile({0, 10}, 0.99), 9.9);
  EXPECT_EQ(interquartile_mean({1, 2, 4, 1000}), 3);
  EXPECT_FALSE(median_interval({1, 2, 3, 4, 5}));

  std::vector<double> hundred(100);
  std::ranges::iota(hundred, 1);
  EXPECT_EQ(median_interval(hundred)->low, 40);
  EXPECT_EQ(median_interval(hundred)->high, 61);
}

TEST(Quantiles, GrowWithTheShareAndIgnoreOrder) {
  check_property([] {
    const auto value = rc::gen::cast<double>(rc::gen::inRange(0, 999));
    auto values = *rc::gen::nonEmpty(rc::gen::container<std::vector<double>>(value));
    const double middle = median(values);
    RC_ASSERT(quantile(values, 0.25) <= middle && middle <= quantile(values, 0.99));
    std::ranges::reverse(values);
    RC_ASSERT(median(values) == middle);
  });
}

TEST(Quantiles, IntervalHoldsTheMedianOfSkewedData) {
  std::mt19937 random(1);
  std::lognormal_distribution<> skewed(0, 2);
  for (const std::size_t count : {6, 9, 17, 40}) {
    int held = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<double> values(count);
      for (double& value : values) value = skewed(random);
      const Interval interval = *median_interval(values);
      held += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
    }
    EXPECT_GT(held, 0.94 * 2000) << count;
  }
}

}  // namespace fabmark

#include "analysis/comparison.hpp"

#include <gmock/gmock.h>

#include <random>

#include "analysis/compare/axis_split.hpp"
#include "analysis/compare/stopping.hpp"
#include "property.hpp"
#include "stats/trimmed.hpp"

namespace fabmark {
namespace {

using testing::Contains;
using testing::HasSubstr;

struct Planted {
  std::uint64_t from = 1;
  std::uint64_t to = 0;
  double factor = 1;
};

// Ten benchmarks of twenty sizes. The machine's slow state triples every time, and one time in thirty is a
// stray.
struct PretendCluster {
  std::mt19937_64 random{1};
  double noise = 0;
  double chance_of_slow_state = 0;

  Result launch(Planted in_first = {}) {
    const double state = std::bernoulli_distribution(chance_of_slow_state)(random) ? 3 : 1;
    Result result{.complete = true, .method = Method{}};
    result.circumstances.reference = {{0, 1e4, 100 * state}};
    for (int series = 0; series < 10; ++series) {
      for (std::uint64_t bytes = 1; bytes < (1 << 20); bytes *= 2) {
        const double stray = random() % 30 == 0 ? 5 : 1;
        const double luck = std::exp(stray * noise * std::normal_distribution()(random));
        const bool planted = series == 0 && bytes >= in_first.from && bytes <= in_first.to;
        result.measurements.push_back(
            {.point = {{.benchmark = fmt::format("b{}", series), .ranks = 4}, bytes},
             .time_us = state * luck * (planted ? in_first.factor : 1)});
      }
    }
    return result;
  }

  Comparison experiment(Planted in_new) {
    Contender olds;
    Contender news;
    for (int pairs = 1;; ++pairs) {
      olds.launches.push_back(launch());
      news.launches.push_back(launch(in_new));
      if (pairs < kFewestPairs) continue;
      Comparison comparison = compare(olds, news, rules_after(pairs, {}));
      if (pairs == 15 || pairs_needed(comparison, pairs) == pairs) return comparison;
    }
  }
};

Comparison compare_two(const Result& before, const Result& after) {
  return compare({"old", {before}}, {"new", {after}}, {});
}

Result as_log(Result result) {
  result.method.reset();
  result.circumstances = {};
  return result;
}

Measurement make_timed_point(Series series, std::uint64_t bytes, double time_us) {
  return {.point = {std::move(series), bytes},
          .time_us = time_us,
          .time_low_us = 0.98 * time_us,
          .time_high_us = 1.02 * time_us};
}

// Ten constant sweeps and a barrier.
Result make_suite_result(double barrier_us) {
  Result result = PretendCluster().launch();
  result.measurements.push_back(make_timed_point({"barrier"}, 0, barrier_us));
  return result;
}

Result scale_times(Result result, double factor) {
  for (Measurement& measurement : result.measurements)
    measurement.time_us = factor * measurement.time_us.value_or(0);
  return result;
}

TEST(Trimmed, MatchesYuensFormulas) {
  // Winsorized, these are 2 2 3 7 7, whose squared deviations add up to 26.8.
  const Trimmed found = trimmed({100, 2, 3, -50, 7});
  EXPECT_DOUBLE_EQ(found.mean, 4);
  EXPECT_DOUBLE_EQ(found.variance, 26.8 / 2);
  EXPECT_NEAR(critical_t(10, 0.025), 2.228, 1e-3);
}

TEST(Compare, NamesALargeRegionFromOneLaunch) {
  PretendCluster cluster;
  const Comparison found = compare_two(cluster.launch(), cluster.launch({2048, 65536, 3.1}));
  ASSERT_EQ(found.regions.size(), 1);
  EXPECT_EQ(found.regions[0].message,
            "b0 (4 ranks) is 3.1x slower from 2 KiB to 64 KiB; unchanged from 128 KiB");
  EXPECT_TRUE(found.is_bad_news());
  EXPECT_FALSE(compare_two(cluster.launch({2048, 65536, 3.1}), cluster.launch()).is_bad_news());
}

TEST(Compare, LeavesAnIsolatedCellUnsureUntilThereAreRepeats) {
  PretendCluster cluster{.noise = 0.01};
  const Planted spike{8, 8, 5};
  EXPECT_EQ(compare_two(cluster.launch(), cluster.launch(spike)).cells[3].verdict, Verdict::unsure);
  const Comparison repeated =
      compare({"", {cluster.launch(), cluster.launch(), cluster.launch()}},
              {"", {cluster.launch(spike), cluster.launch(spike), cluster.launch(spike)}}, {});
  EXPECT_EQ(repeated.cells[3].verdict, Verdict::slower);
  EXPECT_EQ(repeated.regions.size(), 1);
}

TEST(Compare, BlamesTheMachineForWhatItCanExplainAndNoMore) {
  PretendCluster fast;
  PretendCluster slow{.chance_of_slow_state = 1};
  const Comparison found = compare_two(fast.launch(), slow.launch({8, 64, 4}));
  ASSERT_EQ(found.regions.size(), 1);
  EXPECT_EQ(found.regions[0].to_bytes, 64);
  EXPECT_EQ(found.changes.at(0).new_value, "300 ns");
  EXPECT_THAT(found.caveats, Contains(HasSubstr("The machine itself changed")));
  EXPECT_THAT(compare_two(as_log(fast.launch()), as_log(slow.launch())).caveats,
              Contains(HasSubstr("cannot rule out the machine")));
}

TEST(Compare, TakesPrintedDecimalsForRounding) {
  const auto log_of = [](double us) {
    return Result{.complete = true,
                  .measurements = {{.point = {{"latency"}, 8}, .time_us = us, .rounding = 0.005 / us}}};
  };
  EXPECT_EQ(compare_two(log_of(0.11), log_of(0.13)).cells[0].verdict, Verdict::same);
  EXPECT_EQ(compare_two(log_of(11), log_of(13)).cells[0].verdict, Verdict::unsure);
}

TEST(Compare, SetsLikeAgainstLike) {
  const Measurement ours{
      .point = {{.benchmark = "bcast", .ranks = 4}, 8}, .time_us = 10, .time_rank_mean_us = 5};
  const Result log{
      .measurements = {{.point = {{.benchmark = "bcast", .buffers = ""}, 8}, .time_rank_mean_us = 5}}};
  Result file{.method = Method{}, .measurements = {ours}};
  EXPECT_DOUBLE_EQ(compare_two(log, file).cells.at(0).ratio, 1);

  file.measurements.push_back(ours);
  file.measurements[1].point.series.ranks = 8;
  EXPECT_THAT([&] { compare_two(log, file); }, refuses_with("--ranks"));
  file.measurements = {{.point = ours.point, .time_us = 10}};
  EXPECT_THAT([&] { compare_two(log, file); }, refuses_with("mean over ranks"));
}

TEST(Compare, ListsWhatOnlyOneSideHas) {
  PretendCluster cluster;
  Result after = cluster.launch();
  after.measurements[0].status = "time-out";
  after.measurements.back().point.bytes = 3;
  after.circumstances.settings["UCX_TLS"] = "tcp";
  const Comparison found = compare_two(cluster.launch(), after);
  EXPECT_EQ(found.cells.size(), 198);
  ASSERT_EQ(found.unmatched.size(), 3);
  EXPECT_THAT(found.unmatched[0].message, HasSubstr("time-out"));
  EXPECT_EQ(found.changes.at(0).old_value, "(not set)");
}

TEST(Compare, SetsTwoValuesOfAnAxisAgainstEachOther) {
  const Contender both{"file", {PretendCluster().launch({4, 8, 1.2})}};
  const AxisSplit split = AxisSplit::parse("benchmark=b1,b0");
  const Comparison found =
      compare(split.take(both, "b1"), split.take(both, "b0"), {.design = Design::same_launch});
  EXPECT_THAT(found.regions.at(0).message, HasSubstr("b1 vs b0 (4 ranks) is 1.20x slower from 4 B to 8 B"));
  EXPECT_THAT([&] { split.take(both, "b"); }, refuses_with("only: b0, b1"));
}

TEST(Compare, GivesASingleSizeBenchmarkAVerdict) {
  const auto get_outcome = [](double barrier_us) {
    return compare_two(make_suite_result(1), make_suite_result(barrier_us)).outcome;
  };
  EXPECT_EQ(get_outcome(100), ComparisonOutcome::slower);
  EXPECT_EQ(get_outcome(3.5), ComparisonOutcome::slower);
  EXPECT_EQ(get_outcome(2.5), ComparisonOutcome::inconclusive);
  EXPECT_EQ(get_outcome(1.6), ComparisonOutcome::pass);
  EXPECT_EQ(compare_two(make_suite_result(100), make_suite_result(1)).cells.back().verdict, Verdict::faster);
  EXPECT_THAT(compare_two(make_suite_result(1), make_suite_result(2.5)).summary,
              HasSubstr("barrier at 0 B looks 2.5x slower"));

  const Result log{.complete = true, .measurements = {{.point = {{"barrier"}, 0}, .time_us = 1}}};
  EXPECT_EQ(compare_two(log, scale_times(log, 100)).outcome, ComparisonOutcome::slower);
  EXPECT_EQ(compare_two(log, scale_times(log, 4)).outcome, ComparisonOutcome::inconclusive);
}

TEST(Compare, DoesNotPassOneFarSlowerSizeOfASweep) {
  PretendCluster cluster;
  Result baseline = cluster.launch();
  Result candidate = cluster.launch({8, 8, 100});
  EXPECT_EQ(compare_two(baseline, candidate).outcome, ComparisonOutcome::inconclusive);
  for (Result* result : {&baseline, &candidate}) {
    for (Measurement& measurement : result->measurements)
      measurement.time_low_us = measurement.time_high_us = measurement.time_us;
  }
  EXPECT_EQ(compare_two(baseline, candidate).outcome, ComparisonOutcome::slower);
}

TEST(Compare, IsInconclusiveWhenMostPointsAreUndecided) {
  const Result baseline = PretendCluster().launch();
  const Comparison unsure = compare_two(baseline, scale_times(baseline, 1.3));
  EXPECT_EQ(unsure.outcome, ComparisonOutcome::inconclusive);
  EXPECT_THAT(unsure.summary, testing::AllOf(testing::StartsWith("Inconclusive: "), HasSubstr("fabmark ab")));
  EXPECT_THAT(compare_two(baseline, baseline).summary, testing::StartsWith("No regression: "));

  Result candidate = baseline;
  for (Measurement& measurement : std::span(candidate.measurements).subspan(20))
    measurement.status = "skipped";
  EXPECT_EQ(compare_two(baseline, candidate).outcome, ComparisonOutcome::inconclusive);
  candidate.measurements.resize(20);
  const Comparison subset = compare_two(baseline, candidate);
  EXPECT_EQ(subset.outcome, ComparisonOutcome::pass);
  EXPECT_THAT(subset.summary, HasSubstr("180 old points not compared"));
  candidate.complete = false;
  EXPECT_THAT(compare_two(baseline, candidate).summary, testing::StartsWith("A launch failed"));
}

TEST(Compare, IsInconclusiveWhenOnlyTheMachineExcusesARegion) {
  PretendCluster cluster;
  Result candidate = cluster.launch({8, 64, 2});
  candidate.circumstances.reference[0].cache_line_ns = 300;
  EXPECT_EQ(compare_two(cluster.launch(), candidate).outcome, ComparisonOutcome::inconclusive);
}

TEST(Compare, DoesNotTrustTheAgreementOfFewLaunches) {
  const Result baseline = PretendCluster().launch();
  const auto compare_repeats = [&](std::size_t old_count, std::size_t new_count, double factor) {
    return compare({"", std::vector(old_count, baseline)},
                   {"", std::vector(new_count, scale_times(baseline, factor))}, {})
        .outcome;
  };
  EXPECT_EQ(compare_repeats(2, 1, 1.2), ComparisonOutcome::inconclusive);
  EXPECT_EQ(compare_repeats(2, 2, 1.2), ComparisonOutcome::inconclusive);
  EXPECT_EQ(compare_repeats(3, 3, 1.2), ComparisonOutcome::slower);
  EXPECT_EQ(compare_repeats(2, 1, 1.05), ComparisonOutcome::pass);
}

TEST(Compare, MatchesEachVariantWithTheSeriesThatLacksItsAxis) {
  const auto make_point = [](std::string layer, std::map<std::string, std::string> variant, double time_us) {
    return make_timed_point(
        {.benchmark = "latency", .layer = std::move(layer), .variant = std::move(variant)}, 8, time_us);
  };
  const auto compare_layers = [](std::vector<Measurement> points, const std::string& axis_values) {
    const Contender file{"file", {{.complete = true, .method = Method{}, .measurements = std::move(points)}}};
    const AxisSplit split = AxisSplit::parse(axis_values);
    return compare(split.take(file, split.old_value), split.take(file, split.new_value),
                   {.design = Design::same_launch, .is_axis_split = true});
  };
  const auto has_cell = [](const std::string& name, double ratio) {
    return testing::AllOf(
        testing::ResultOf([](const Cell& cell) { return describe(cell.point.series); }, HasSubstr(name)),
        testing::Field(&Cell::ratio, testing::DoubleNear(ratio, 1e-9)));
  };
  const std::vector points{make_point("mpi", {}, 1), make_point("ucx", {{"progress", "poll"}}, 1),
                           make_point("ucx", {{"progress", "event"}}, 8)};
  const Comparison comparison = compare_layers(points, "layer=mpi,ucx");
  EXPECT_THAT(comparison.cells,
              testing::ElementsAre(has_cell("progress poll", 1), has_cell("progress event", 8)));
  EXPECT_THAT(comparison.unmatched, testing::IsEmpty());
  EXPECT_EQ(comparison.changes.at(0).new_value, "event, poll");
  EXPECT_THAT(compare_layers(points, "layer=ucx,mpi").cells,
              testing::ElementsAre(has_cell("progress poll", 1), has_cell("progress event", 0.125)));

  // An axis that both sides have must still agree.
  const std::vector disjoint{make_point("mpi", {{"op", "sum"}}, 1), make_point("ucx", {{"op", "max"}}, 1)};
  EXPECT_THAT([&] { compare_layers(disjoint, "layer=mpi,ucx"); },
              testing::ThrowsMessage<UsageError>(testing::Not(HasSubstr("--between"))));
}

TEST(Ab, FlagsAtMostOnePercentOfCellsBetweenEqualSides) {
  PretendCluster cluster{.noise = 0.03, .chance_of_slow_state = 0.15};
  const Comparison comparison = cluster.experiment({});
  EXPECT_LE(100 * std::ranges::count_if(comparison.cells, is_change, &Cell::verdict),
            std::ssize(comparison.cells));
  EXPECT_EQ(comparison.outcome, ComparisonOutcome::pass);
}

TEST(Ab, SharesOneFalseAlarmRateAmongAllLooks) {
  double spent = 0;
  for (int pairs = kFewestPairs; pairs < 10'000; ++pairs) spent += rules_after(pairs, {}).false_alarm_rate;
  EXPECT_LE(spent, Rules().false_alarm_rate);
}

TEST(Ab, FindsAPlantedChangeAndNoOtherOnARestlessMachine) {
  PretendCluster cluster{.noise = 0.02, .chance_of_slow_state = 0.15};
  for (int repeat = 0; repeat < 10; ++repeat) {
    const Comparison found = cluster.experiment({1024, 4096, 1.25});
    ASSERT_EQ(found.regions.size(), 1) << repeat;
    EXPECT_EQ(std::pair(found.regions[0].from_bytes, found.regions[0].to_bytes), std::pair(1024UL, 4096UL));
  }
}

}  // namespace
}  // namespace fabmark

#include <cmath>

#include "cli/sources.hpp"
#include "formats/values.hpp"
#include "model/units.hpp"
#include "property.hpp"
#include "render/letters.hpp"
#include "render/log_scale.hpp"
#include "render/map.hpp"
#include "render/map_layout.hpp"
#include "render/page/page.hpp"
#include "render/series_names.hpp"
#include "render/svg/chart_svg.hpp"
#include "render/svg/svg.hpp"
#include "render/text/chart_text.hpp"

namespace fabmark {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Series drawn_series(std::string benchmark, int ranks = 2) {
  return {.benchmark = std::move(benchmark), .ranks = ranks};
}

Measurement drawn_point(std::uint64_t bytes, double time_us, Series series = drawn_series("bcast")) {
  return {.point = {std::move(series), bytes}, .time_us = time_us};
}

Contender drawn_source(std::string label, std::vector<Measurement> measurements) {
  return {std::move(label), {Result{.complete = true, .measurements = std::move(measurements)}}};
}

Cell drawn_cell(Series series, std::uint64_t bytes, double ratio, Verdict verdict) {
  return {
      .point = {std::move(series), bytes}, .old_us = 1, .new_us = ratio, .ratio = ratio, .verdict = verdict};
}

TEST(UnsafeCodePoints, AreReplacedInTextAndCsvAndEscapedInJson) {
  // ESC, CR, CSI, RIGHT-TO-LEFT OVERRIDE with its POP, LINE SEPARATOR and a tag character.
  const std::string host = "n\x1b\r\u009b\u202e\u202c\u2028\U000e0041é";
  EXPECT_EQ(printable(host), "n???????é");
  EXPECT_EQ(csv_value(host), "\"n???????é\"");
  EXPECT_EQ(json_value(host), R"("n\u001b\r\u009b\u202e\u202c\u2028\udb40\udc41é")");
}

TEST(Letters, AnyBytesBecomeTextThatFitsAndHoldsNoMarkup) {
  EXPECT_EQ(printable("caf\xE9 \xED\xA0\x80 \xEF\xBF\xBF \x1b é"), "caf? ??? ? ? é");
  EXPECT_EQ(shorten("東京東京東京東京", 11), "東京...東京");
  EXPECT_THAT(wrap_words("one two three", 7), ElementsAre("one two", "three"));
  EXPECT_THAT(wrap_words("a /long/path b", 4), ElementsAre("a", "/lon", "g/pa", "th b"));
  check_property([](const std::string& text) {
    RC_ASSERT(printable(printable(text)) == printable(text));
    RC_ASSERT(width_of(shorten(text, 12)) <= 12);
    RC_ASSERT(escape(text).find_first_of("<>\"'") == std::string::npos);
  });
}

TEST(MapLayout, MarksGrowAtTheSameFactorsEitherWay) {
  for (const auto& [factor, size] :
       {std::pair{1.11, 1}, {1.49, 1}, {1.5, 2}, {2.0, 3}, {2.99, 3}, {3.0, 4}}) {
    EXPECT_EQ(mark_size(factor), size);
    EXPECT_EQ(mark_size(1 / factor), size);
  }
  ASSERT_EQ(mark_steps(0.75).size(), 3);
  EXPECT_EQ(mark_steps(0.75).front().from, "75%");
}

TEST(MapText, PutsEachVerdictInItsCell) {
  const Comparison comparison{.threshold = 0.1,
                              .cells = {drawn_cell(drawn_series("bcast"), 8, 1.02, Verdict::same),
                                        drawn_cell(drawn_series("bcast"), 1024, 3.5, Verdict::slower),
                                        drawn_cell(drawn_series("bcast", 4), 8, 1.3, Verdict::unsure),
                                        drawn_cell(drawn_series("scan"), 1024, 0.6, Verdict::faster)}};
  EXPECT_THAT(render_map_text(comparison, 80, false), testing::StartsWith("2 ranks\n"
                                                                          "         bcast  scan\n"
                                                                          "    8 B  .\n"
                                                                          "  1 KiB  ++++   --\n"
                                                                          "\n"
                                                                          "4 ranks\n"
                                                                          "       bcast\n"
                                                                          "  8 B  ?+\n"));
}

TEST(MapText, WrapsToAnyWidthWithoutLosingACell) {
  check_property([] {
    const int columns = *rc::gen::inRange(48, 200);
    const int benchmarks = *rc::gen::inRange(1, 80);
    Comparison comparison{.threshold = 0.1};
    for (int i = 0; i < benchmarks; ++i) {
      const std::string name = fmt::format("{:02}{}", i, std::string(*rc::gen::inRange(0, 60), 'x'));
      comparison.cells.push_back(drawn_cell(drawn_series(name), 4100, 4, Verdict::slower));
    }
    const std::string text = render_map_text(comparison, columns, false);
    for (std::size_t start = 0; start < text.size(); start = text.find('\n', start) + 1) {
      RC_ASSERT(text.find('\n', start) - start <= static_cast<std::size_t>(columns));
    }
    RC_ASSERT(std::count(text.begin(), text.begin() + text.find("slower"), '+') == 4 * benchmarks);
  });
}

TEST(MapLayout, ADenseSweepKeepsItsOneSlowSizeInView) {
  Comparison comparison{.threshold = 0.1};
  for (std::uint64_t bytes = 0; bytes < 1000; ++bytes) {
    const bool slow = bytes == 501;
    comparison.cells.push_back(
        drawn_cell(drawn_series("latency"), bytes, slow ? 1.2 : 5, slow ? Verdict::slower : Verdict::unsure));
  }
  const MapPanel panel = lay_out_map(comparison, 10).at(0);
  EXPECT_LE(panel.rows.size(), kMostMapRows);
  EXPECT_EQ(panel.rows.at(31), "from 496 B");
  EXPECT_EQ(panel.columns.at(0).cells.at(31)->point.bytes, 501);
}

TEST(Charts, RepeatsGiveTheirMedianAndABand) {
  Contender side{"old"};
  for (const double time : {3.0, 1.0, 20.0})
    side.launches.push_back({.measurements = {drawn_point(8, time)}});
  const Chart chart = plan_charts({&side, 1}).at(0).latency;
  ASSERT_EQ(chart.curves.size(), 1);
  const ChartPoint& point = chart.curves[0].points.at(0);
  EXPECT_EQ(point.value, 3);
  EXPECT_EQ(point.band.value_or(Interval{}).low, 1);
  EXPECT_EQ(point.band.value_or(Interval{}).high, 20);
}

TEST(Charts, TheBandOfABandwidthIsThatOfItsTimeTurnedOver) {
  Measurement m = drawn_point(1000, 10);
  m.time_low_us = 8;
  m.time_high_us = 20;
  m.bandwidth_mb_s = 100;
  const std::vector sources{drawn_source("a", {m})};
  const Interval band =
      plan_charts(sources).at(0).bandwidth.curves.at(0).points.at(0).band.value_or(Interval{});
  EXPECT_DOUBLE_EQ(band.low, 50);
  EXPECT_DOUBLE_EQ(band.high, 125);
}

TEST(Charts, NoLineCrossesAMissingFigureOrLeavesSizeZero) {
  Measurement failed = drawn_point(4, 1);
  failed.status = "time-out";
  const std::vector sources{drawn_source("a", {drawn_point(0, 1), drawn_point(1, 1), drawn_point(2, 1),
                                               failed, drawn_point(8, 1), drawn_point(16, 0)})};
  const ChartPair pair = plan_charts(sources).at(0);
  std::vector<bool> joined;
  for (const ChartPoint& point : pair.latency.curves.at(0).points) joined.push_back(point.joined);
  EXPECT_THAT(joined, ElementsAre(false, false, true, false));
  EXPECT_THAT(pair.missing, ElementsAre("No figure at 4 B: time-out", HasSubstr("at 16 B: zero")));
}

TEST(Charts, MeansOverRanksStandBesideTheirLikeOrAreLabelled) {
  const Measurement peer{.point = {drawn_series("bcast"), 8}, .time_rank_mean_us = 4};
  Measurement own = drawn_point(8, 9);
  const Chart unlike =
      plan_charts(std::vector{drawn_source("omb", {peer}), drawn_source("own", {own})})[0].latency;
  EXPECT_EQ(unlike.axis_label(), "Time");
  EXPECT_EQ(unlike.curves.at(0).label, "omb, mean over ranks");
  EXPECT_EQ(unlike.curves.at(1).points.at(0).value, 9);

  own.time_rank_mean_us = 5;
  const Chart alike =
      plan_charts(std::vector{drawn_source("omb", {peer}), drawn_source("own", {own})})[0].latency;
  EXPECT_EQ(alike.axis_label(), "Time, mean over ranks");
  EXPECT_EQ(alike.curves.at(1).points.at(0).value, 5);
}

TEST(Charts, ManySeriesArePartedByRanksAndKeepTheirLayersTogether) {
  std::vector<Measurement> measurements;
  for (const char* layer : {"mpi", "nccl", "ucx"}) {
    for (int ranks = 2; ranks < 102; ++ranks) {
      measurements.push_back(drawn_point(8, 1, {.benchmark = "bcast", .layer = layer, .ranks = ranks}));
    }
  }
  const std::vector pairs = plan_charts(std::vector{drawn_source("a", measurements)});
  ASSERT_EQ(pairs.size(), 100);
  EXPECT_EQ(pairs[2].latency.title, "bcast (4 ranks)");
  EXPECT_THAT(pairs[2].latency.curves,
              ElementsAre(testing::Field(&Curve::label, "mpi"), testing::Field(&Curve::label, "nccl"),
                          testing::Field(&Curve::label, "ucx")));
}

TEST(SeriesNames, SayOnlyWhatDiffers) {
  const std::vector<Series> all{
      {.benchmark = "reduce", .ranks = 4, .variant = {{"op", "sum"}, {"root", "0"}}},
      {.benchmark = "reduce", .memory = "cuda", .ranks = 4, .variant = {{"op", "sum"}}}};
  EXPECT_EQ(name_apart(all).shared, "reduce (4 ranks, sum)");
  EXPECT_THAT(name_apart(all).own, ElementsAre("host memory, root 0", "cuda memory"));
}

TEST(SeriesNames, FilesKeepOnlyTheFoldersThatTellThemApart) {
  const auto labelled = [](const char* label) { return testing::Field(&Contender::label, label); };
  EXPECT_THAT(sources_by_file({{"/runs/a.log"}, {"/runs/a.log"}, {"b.json"}}),
              ElementsAre(labelled("a.log"), labelled("b.json")));
  EXPECT_THAT(sources_by_file({{"/runs/old/r.json"}, {"/runs/new/r.json"}}),
              ElementsAre(labelled("old/r.json"), labelled("new/r.json")));
}

TEST(LogScale, TicksStandWhereTheirValuesAre) {
  const Chart chart{.curves = {{.points = {{.bytes = 1, .value = 1.5}, {.bytes = kMiB, .value = 900}}}}};
  const LogScale values = value_scale(chart, 8);
  ASSERT_EQ(values.ticks.size(), 4);
  EXPECT_EQ(values.ticks[1].label, "10 us");
  EXPECT_NEAR(values.ticks[1].position, 1.0 / 3, 1e-9);
  const LogScale sizes = size_scale(chart, 3);
  ASSERT_EQ(sizes.ticks.size(), 3);
  EXPECT_EQ(sizes.ticks[1].label, "1 KiB");
  EXPECT_NEAR(sizes.ticks[1].position, 0.5, 1e-9);
}

TEST(Charts, AnyFiguresAreDrawnInsideLabelledAxes) {
  check_property([] {
    std::vector<Measurement> measurements;
    for (int count = *rc::gen::inRange(1, 8); count > 0; --count) {
      const std::uint64_t bytes = *rc::gen::arbitrary<std::uint64_t>() >> *rc::gen::inRange(0, 64);
      measurements.push_back(drawn_point(bytes, std::pow(1.5, *rc::gen::inRange(-40, 80))));
    }
    const std::vector sources{drawn_source("a", measurements)};
    const Chart chart = plan_charts(sources).at(0).latency;
    const LogScale values = value_scale(chart, 8);
    RC_ASSERT(values.ticks.size() >= 2U && values.ticks.size() <= 8U);
    RC_ASSERT(!size_scale(chart, 3).ticks.empty());
    for (const ChartPoint& point : chart.curves.at(0).points) {
      RC_ASSERT(values.low < point.value && point.value < values.high);
    }
    const std::string drawn =
        render_chart_html(chart) + render_plots(sources, *rc::gen::inRange(1, 200), false);
    RC_ASSERT(!drawn.contains("nan") && !drawn.contains("inf"));
  });
}

TEST(Charts, AMarkIsDrawnAtItsSizeWithItsLabel) {
  const Chart chart{.curves = {{.points = {{.bytes = 1, .value = 1}, {.bytes = kMiB, .value = 1}}}},
                    .marks = {{kKiB, "eager <limit>"}}};
  EXPECT_THAT(render_chart_html(chart), HasSubstr(R"(class="rule quiet" d="M292.0 )"));
  EXPECT_THAT(render_chart_html(chart), HasSubstr("eager &#60;limit&#62;"));
  EXPECT_THAT(render_chart_text(chart, 80, false), HasSubstr(": eager <limit> at 1 KiB"));
}

TEST(Page, SaysOnceWhichLaunchesWentWrong) {
  Contender side = drawn_source("new", {drawn_point(8, 1)});
  side.launches.resize(5, side.launches.front());
  side.launches[1].errors = side.launches[3].errors = {"wrong data"};
  EXPECT_THAT(render_page({&side, 1}, nullptr), HasSubstr("wrong data <small>In new (2 of 5 launches)"));
}

}  // namespace
}  // namespace fabmark

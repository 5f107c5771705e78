#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "analysis/curves/finer_sizes.hpp"
#include "analysis/findings.hpp"
#include "formats/logs/log.hpp"
#include "model/quantities.hpp"
#include "property.hpp"
#include "stats/line_fit.hpp"

namespace fabmark::curves {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using TimeAt = std::function<double(double bytes)>;

Findings read_curves(const Result& result) {
  Findings findings;
  find_from_curves(result, findings);
  return findings;
}

// Each as its id and its cause or transport. Summaries are left out.
std::vector<std::string> claims_of(const Findings& findings) {
  std::vector<std::string> claims;
  for (const Finding& finding : findings) {
    if (finding.id == "path") continue;
    claims.push_back(finding.id);
    for (const char* key : {"cause", "transport"}) {
      if (finding.details.contains(key))
        claims.back() += " " + std::get<std::string>(finding.details.at(key));
    }
  }
  return claims;
}

template <class T>
T detail_of(const Findings& findings, const std::string& id, const std::string& key) {
  const auto position = std::ranges::find(findings, id, &Finding::id) - findings.begin();
  return std::get<T>(findings.at(position).details.at(key));
}

std::string omb_log(const std::string& title, const TimeAt& time_us, const std::string& sizes = "1:4MiB") {
  const bool is_bandwidth = title.ends_with("Bandwidth");
  std::string text = fmt::format("# OSU {} Test v5.8\n# Size {}\n", title,
                                 is_bandwidth ? "Bandwidth (MB/s)" : "Latency (us)");
  for (const std::uint64_t bytes : parse_sizes(sizes)) {
    const auto size = static_cast<double>(bytes);
    text += fmt::format("{} {:.2f}\n", bytes, is_bandwidth ? size / time_us(size) : time_us(size));
  }
  return text;
}

Findings explain_log(const std::string& text) { return read_curves(read_log(text, {}).at(0)); }

TimeAt line_of(double latency_us, double mb_s) {
  return [=](double bytes) { return latency_us + bytes / mb_s; };
}

// Through these bandwidths, straight on logarithmic axes.
TimeAt through(const std::map<double, double>& mb_s) {
  return [=](double bytes) {
    const auto high = mb_s.lower_bound(bytes);
    if (high->first == bytes) return bytes / high->second;
    const auto low = std::prev(high);
    const double share = std::log(bytes / low->first) / std::log(high->first / low->first);
    return bytes / (low->second * std::pow(high->second / low->second, share));
  };
}

Measurement measured(const Series& series, std::uint64_t bytes, double time_us) {
  return {.point = {series, bytes},
          .time_us = time_us,
          .bandwidth_mb_s = static_cast<double>(bytes) / time_us,
          .hosts = 1};
}

Result own_run(const std::map<std::string, TimeAt>& benchmarks) {
  Result result{.complete = true, .method = Method{}};
  result.circumstances.cache_bytes = {32 * kKiB, kMiB, 32 * kMiB};
  result.circumstances.paths = {
      {.peer = 1,
       .eager_limits = {{.mode = "blocking", .bytes = 4040}, {.mode = "nonblocking", .bytes = 4040}}}};
  for (const auto& [name, time_us] : benchmarks) {
    for (const std::uint64_t bytes : parse_sizes("1:4MiB"))
      result.measurements.push_back(measured({.benchmark = name, .ranks = 2}, bytes, time_us(bytes)));
  }
  return result;
}

Findings after_second_look(Result result, const TimeAt& time_us) {
  for (const auto& [like, bytes] : choose_finer_sizes(result, [](std::size_t) { return 1e-3; }))
    result.finer_measurements.push_back(
        measured(result.measurements[like].point.series, bytes, time_us(bytes)));
  return read_curves(result);
}

TimeAt step_after(double last_bytes, double added_us) {
  return [=](double bytes) { return 0.2 + bytes / 10'000 + (bytes > last_bytes ? added_us : 0); };
}

}  // namespace

TEST(LineFit, FindsAPlantedLineThroughNoiseAndStrayTimes) {
  check_property([] {
    const double latency = std::pow(10, *rc::gen::inRange(-10, 25) / 10.0);
    const double slope = latency / std::pow(2, *rc::gen::inRange(8, 14));
    std::vector<Observation> observations;
    for (int power = 0; power < 23; ++power) {
      const double x = std::ldexp(1, power);
      observations.push_back({x, (latency + slope * x) * (1 + *rc::gen::inRange(-20, 21) / 1000.0)});
    }
    for (int stray = 0; stray < 3; ++stray)
      observations[*rc::gen::inRange(0, 23)].y *= *rc::gen::inRange(2, 100);
    const LineFit line = fit_line(observations);
    RC_ASSERT(std::abs(line.intercept / latency - 1) < 0.04);
    RC_ASSERT(std::abs(line.slope / slope - 1) < 0.04);
  });
}

TEST(LineFit, HasNoNegativePart) {
  check_property([] {
    std::vector<Observation> observations;
    for (const int y : *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 1000))))
      observations.push_back({static_cast<double>(observations.size()), static_cast<double>(y)});
    const LineFit line = fit_line(observations);
    RC_ASSERT(line.intercept >= 0 && line.slope >= 0 && std::isfinite(line.error));
  });
}

TEST(PathSummary, GivesThePlantedFigures) {
  Result result = own_run({{"latency", step_after(4040, 2)}, {"bandwidth", line_of(0.5, 1000)}});
  result.circumstances.paths[0].rated_mb_s = 1250;
  result.circumstances.paths[0].zero_byte_latency_us = 0.19;
  const Findings findings = read_curves(result);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(
      findings[0].message,
      "Within a host: zero-byte latency 190 ns; peak bandwidth 1.00 GB/s at 4 MiB, 80% of the link's rated "
      "1.25 GB/s; half of that at about 500 B. Time fits 200 ns + size / 10.0 GB/s from 1 B to 2 KiB (mean "
      "error 0%), and 2.20 us + size / 10.0 GB/s from 4 KiB to 4 MiB (mean error 0%).");
}

TEST(PathSummary, NamesNoPeakOfACurveThatStillClimbs) {
  const Findings findings = explain_log(omb_log("MPI Bandwidth", line_of(1, 10'000), "1:4096"));
  EXPECT_THAT(findings.at(0).message, HasSubstr("no peak"));
  EXPECT_FALSE(findings.at(0).details.contains("half_peak_bytes"));
}

TEST(Dips, AreTiedToTheEagerLimitInOneFinding) {
  const TimeAt time_us = step_after(4040, 2);
  const Findings findings = after_second_look(own_run({{"latency", time_us}, {"gather", time_us}}), time_us);
  EXPECT_THAT(claims_of(findings), ElementsAre("dip protocol-switch"));
  EXPECT_EQ(detail_of<std::uint64_t>(findings, "dip", "bytes"), 4040);
  EXPECT_EQ(findings.back().mark.value_or(CurveMark{}).series.size(), 2);
}

TEST(Dips, MeetTheEagerLimitInPartsOnlyWhereACollectiveSplits) {
  const TimeAt time_us = step_after(8080, 3);
  EXPECT_THAT(claims_of(after_second_look(own_run({{"allreduce", time_us}}), time_us)),
              ElementsAre("dip protocol-switch"));
  EXPECT_THAT(claims_of(after_second_look(own_run({{"latency", time_us}}), time_us)),
              ElementsAre("dip unknown"));
}

TEST(Dips, MeetAnOddEagerLimitInPartsOfWholeElements) {
  const TimeAt time_us = step_after(2 * 8252, 4);
  Result result = own_run({{"allreduce", time_us}});
  result.circumstances.paths[0].eager_limits = {{.mode = "blocking", .bytes = 8255}};
  EXPECT_THAT(claims_of(after_second_look(result, time_us)), ElementsAre("dip protocol-switch"));
}

TEST(Dips, BesideALimitOrAsAStepAtACacheSizeStayUnexplained) {
  for (const TimeAt& time_us : {step_after(3000, 2), step_after(700'000, 200)})
    EXPECT_THAT(claims_of(after_second_look(own_run({{"latency", time_us}}), time_us)),
                ElementsAre("dip unknown"));
}

TEST(Dips, AreNotReportedUnlessSeenAgain) {
  const Result result = own_run({{"latency", step_after(4040, 2)}});
  EXPECT_THAT(claims_of(read_curves(result)), IsEmpty());
  EXPECT_THAT(claims_of(after_second_look(result, step_after(4040, 0))), IsEmpty());
}

TEST(Dips, ASlopeWhereTheBuffersOutgrowACacheIsTiedToIt) {
  const TimeAt time_us =
      through({{1, 5}, {8 * kKiB, 20'000}, {512 * kKiB, 21'000}, {kMiB, 12'000}, {4 * kMiB, 11'500}});
  Result result = own_run({{"bandwidth", time_us}});
  EXPECT_THAT(claims_of(after_second_look(result, time_us)), ElementsAre("fall cache"));
  result.circumstances.cache_bytes = {32 * kKiB, 256 * kKiB, 32 * kMiB};
  EXPECT_THAT(claims_of(after_second_look(result, time_us)), ElementsAre("fall unknown"));
}

TEST(Dips, TwoMachineStatesAreNoSuspect) {
  Result result = own_run({{"latency", step_after(8, 0.5)}});
  for (Measurement& m : result.measurements) {
    if (m.point.bytes <= 64) m.samples_us = {0.2, 0.2, 0.2, 0.7, 0.7, 0.7};
  }
  EXPECT_THAT(choose_finer_sizes(result, [](std::size_t) { return 1e-3; }), IsEmpty());
}

TEST(Inference, NamesTheThreeCasesFromEitherTableOrBoth) {
  struct Case {
    TimeAt latency;
    TimeAt stream;
    std::vector<std::string> warnings;
  };
  const TimeAt copy =
      through({{1, 47}, {kKiB, 18'252}, {64 * kKiB, 13'523}, {256 * kKiB, 4050}, {4 * kMiB, 3802}});
  const TimeAt fabric =
      through({{1, 3}, {kKiB, 2500}, {8 * kKiB, 5500}, {256 * kKiB, 6300}, {4 * kMiB, 5840}});
  for (const Case& one :
       {Case{[&](double bytes) { return std::max(0.05, copy(bytes)); }, copy, {"same-node"}},
        Case{line_of(86, 117.5), line_of(4, 117.5), {"transport tcp"}}, Case{line_of(2, 6000), fabric, {}}}) {
    const std::string latency = omb_log("MPI_Get latency", one.latency);
    const std::string bandwidth = omb_log("MPI_Get Bandwidth", one.stream);
    for (const std::string& log :
         {latency, bandwidth, latency + bandwidth, omb_log("MPI_Get latency", one.latency, "1:128")}) {
      Findings findings = explain_log(log);
      std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::info; });
      EXPECT_EQ(claims_of(findings), one.warnings) << log;
    }
  }
  EXPECT_THAT(claims_of(explain_log(omb_log("MPI_Get Bandwidth", copy))),
              ElementsAre("same-node", "fall cache"));
  EXPECT_THAT(claims_of(explain_log(omb_log("MPI_Get Bandwidth", fabric))), IsEmpty());
  EXPECT_THAT(explain_log(omb_log("MPI_Get Bandwidth", line_of(4, 117.5))).at(0).message,
              HasSubstr("over gigabit Ethernet"));
}

TEST(Inference, ClaimsNothingOfFastFabrics) {
  check_property([] {
    const double mb_s = *rc::gen::element(1180, 3000, 12'300, 24'500, 49'000, 98'000);
    const double gap_us = *rc::gen::inRange(80, 900) / 1000.0;
    const std::string latency = omb_log("MPI Latency", line_of(*rc::gen::inRange(6, 99) / 10.0, mb_s));
    const std::string bandwidth = omb_log("MPI Bandwidth", line_of(gap_us, mb_s));
    RC_ASSERT(claims_of(explain_log(*rc::gen::element(latency, bandwidth, latency + bandwidth))).empty());
  });
}

TEST(Inference, LooksPastAShapersBurst) {
  const TimeAt shaped = through({{1, 0.2}, {2 * kKiB, 167}, {64 * kKiB, 120}, {4 * kMiB, 119}});
  const Findings findings = explain_log(omb_log("MPI Bandwidth", shaped));
  EXPECT_THAT(claims_of(findings), ElementsAre("transport tcp"));
  EXPECT_THAT(findings.back().message, HasSubstr("only 119 MB/s at 4 MiB"));
}

TEST(Inference, TakesNoMemoryCopyForEthernet) {
  const std::string bandwidth = omb_log("MPI Bandwidth", line_of(0.2, 1180));
  EXPECT_THAT(claims_of(explain_log(omb_log("MPI Latency", line_of(0.3, 1180)) + bandwidth)),
              ElementsAre("same-node"));
}

TEST(Inference, TellsAStepFromAStrayFigure) {
  const auto wire = [](double bytes) { return 2 + bytes / 10'000; };
  const Findings step =
      explain_log(omb_log("MPI Latency", [&](double bytes) { return wire(bytes) + (bytes > 9000 ? 6 : 0); }));
  EXPECT_THAT(claims_of(step), ElementsAre("protocol-switch"));
  EXPECT_EQ(detail_of<std::uint64_t>(step, "protocol-switch", "bytes"), 8192);
  EXPECT_NEAR(detail_of<double>(step, "path", "fit2_latency_us"), 8, 0.1);
  for (const std::uint64_t at : parse_sizes("1KiB:1MiB")) {
    const auto stray = [&](double bytes) { return wire(bytes) * (bytes == static_cast<double>(at) ? 4 : 1); };
    EXPECT_THAT(claims_of(explain_log(omb_log("MPI Latency", stray))), ElementsAre("dip unknown")) << at;
  }
}

TEST(Inference, LeavesFabmarksOwnResultsToTheProbes) {
  EXPECT_THAT(claims_of(read_curves(own_run({{"latency", line_of(0.1, 9000)}}))), IsEmpty());
  EXPECT_THAT(claims_of(read_curves(own_run({{"latency", line_of(86, 117.5)}}))), IsEmpty());
}

}  // namespace fabmark::curves

#include <fstream>

#include "formats/input.hpp"
#include "formats/logs/names.hpp"
#include "formats/result_json.hpp"
#include "model/text.hpp"
#include "property.hpp"

namespace fabmark {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string sample_log(std::string_view peer) {
  std::ostringstream text;
  text << std::ifstream(fmt::format(FABMARK_FIXTURES "/logs/{}.txt", peer)).rdbuf();
  return text.str();
}

std::string any_sample_log() { return sample_log(*rc::gen::element("omb", "imb", "nccl", "ucx")); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(from));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

Result only_launch(const std::string& text, const LogHints& hints = {}) {
  const std::vector<Result> launches = parse_results(text, hints);
  EXPECT_EQ(launches.size(), 1);
  return launches.front();
}

// "point: slowest mean bandwidth", with - for what is missing.
std::vector<std::string> points_in(const std::string& text, const LogHints& hints = {}) {
  const auto shown = [](std::optional<double> value) { return value ? fmt::format("{:.5g}", *value) : "-"; };
  std::vector<std::string> points;
  for (const Result& launch : parse_results(text, hints)) {
    for (const Measurement& m : launch.measurements) {
      points.push_back(fmt::format("{}: {} {} {}", describe(m.point), shown(m.time_us),
                                   shown(m.time_rank_mean_us), shown(m.bandwidth_mb_s)));
    }
  }
  return points;
}

auto reading(const std::string& text, const LogHints& hints = {}) {
  return [=] { parse_results(text, hints); };
}

const std::string kOmbLatency = "# OSU MPI Latency Test v5.8\n# Size          Latency (us)\n";

}  // namespace

TEST(OmbLog, GivesFabmarksFigures) {
  EXPECT_THAT(
      points_in(sample_log("omb")),
      ElementsAre("latency (2 ranks) at 1 B: 0.11 - 9.0909", "latency (2 ranks) at 2 B: 0.12 - 16.667",
                  "latency (2 ranks) at 4 B: 1.25 - 3.2",
                  "bi-bandwidth (2 ranks, cuda:host memory) at 1 MiB: 200 - 10486",
                  "bi-bandwidth (2 ranks, cuda:host memory) at 2 MiB: 250 - 16777",
                  "bi-bandwidth (2 ranks, cuda:host memory) at 4 MiB: 400 - 20972",
                  "allgather at 512 KiB: - 60 -", "allgather at 1 MiB: - 120 -",
                  "allreduce (nonblocking, float, sum) at 1 MiB: 500 400 2097.2", "barrier at 0 B: - 3.5 -",
                  "multi-bandwidth (4 ranks, window 1) at 1 B: - 125 0.016",
                  "multi-bandwidth (4 ranks, window 1) at 2 B: - 100 0.04",
                  "multi-bandwidth (4 ranks, window 2) at 1 B: - 50 0.04",
                  "multi-bandwidth (4 ranks, window 2) at 2 B: - 50 0.08",
                  "put-latency (2 ranks, creation allocate, sync lock-all) at 4 MiB: 350 - 11984"));
  const Result launch = only_launch(sample_log("omb"));
  EXPECT_TRUE(launch.complete);
  EXPECT_EQ(launch.circumstances.tool, "OMB 7.4");
  EXPECT_NEAR(launch.measurements[0].rounding.value_or(0), 0.005 / 0.11, 1e-6);
  EXPECT_EQ(launch.measurements[0].time_p99_us, 0.3);
}

TEST(OmbLog, TakesHintsOnlyForWhatItDoesNotState) {
  const auto points = points_in(sample_log("omb"), {16, "bcast"});
  EXPECT_EQ(points[0], "latency (2 ranks) at 1 B: 0.11 - 9.0909");
  EXPECT_EQ(points[6], "allgather (16 ranks) at 512 KiB: - 60 -");
  const std::string untitled = "# Size Bandwidth (MB/s)\n100 50.00\n";
  EXPECT_THAT(reading(untitled), refuses_with("--benchmark"));
  EXPECT_THAT(points_in(untitled, {.benchmark = std::string(parse_benchmark_name("osu_bibw"))}),
              ElementsAre("bi-bandwidth (2 ranks) at 100 B: 4 - 50"));
}

TEST(OmbLog, KnowsTitlesOfEveryAge) {
  for (const auto& [title, series] : std::map<std::string, std::string>{
           {"OSU One Sided MPI_Get latency Test v3.1.1", "get-latency (2 ranks)"},
           {"OSU MPI-ROCM All-to-Allv Personalized Exchange Persistent Latency Test",
            "alltoallv (persistent, rocm memory)"},
           {"OSU MPI Non-Blocking Neighborhood Alltoallw Latency Test v7.4",
            "neighbor-alltoallw (nonblocking)"},
           {"OSU NCCL-CUDA Reduce_scatter Latency Test v7.5",
            "reduce-scatter-block (nccl, cuda memory, sum)"},
           {"OMB Python MPI Bcast Test", "bcast"}}) {
    const Result launch = only_launch("# " + title + "\n# Size (B) Latency (us)\n8 1.00\n");
    EXPECT_EQ(describe(launch.measurements.at(0).point.series), series);
  }
}

TEST(OmbLog, SaysThatItDiedOrHadWrongData) {
  const Result killed = only_launch(kOmbLatency + "1 0.50\n=   BAD TERMINATION OF ONE OF YOUR PROCESSES\n");
  EXPECT_FALSE(killed.complete);
  const Result wrong =
      only_launch(replaced(sample_log("omb"), "Pass              2.50", "Fail              2.50"));
  EXPECT_THAT(wrong.errors, ElementsAre("wrong data in latency (2 ranks) at 4 B"));
  EXPECT_FALSE(wrong.measurements[2].time_us);
}

TEST(ImbLog, GivesFabmarksFigures) {
  EXPECT_THAT(points_in(sample_log("imb")),
              ElementsAre("latency (2 ranks) at 0 B: - - -", "latency (2 ranks) at 8 B: 0.10801 - 74.07",
                          "latency (2 ranks) at 1000000 B: 100 - 10000", "latency (2 ranks) at 1 GiB: - - -",
                          "reduce-scatter (4 ranks, float, sum) at 4000 B: 8 7 500",
                          "reduce-scatter (4 ranks, float, sum) at 8000 B: - - -",
                          "allgather (2 ranks, 2 streams) at 1000 B: 5 3.5 800",
                          "multi-bi-bandwidth (4 ranks) at 0 B: 0.5 - -",
                          "multi-bi-bandwidth (4 ranks) at 1000 B: 2 - 2000"));
  EXPECT_TRUE(only_launch(sample_log("imb")).complete);
  EXPECT_FALSE(only_launch(replaced(sample_log("imb"), "MPI_Finalize", "")).complete);
}

TEST(ImbLog, OldReleasesMeanOtherSizesAndMegabytes) {
  const std::string binary = replaced(sample_log("imb"), "10000.00", " 9536.74");
  const auto old = points_in(replaced(binary, "Benchmarks 2021.7", "Benchmark Suite V3.2.4"));
  EXPECT_EQ(old[2], "latency (2 ranks) at 1000000 B: 100 - 10000");
  EXPECT_EQ(old[4], "reduce-scatter (4 ranks, float, sum) at 1000 B: 8 7 125");
  const auto bannerless = points_in(replaced(binary, "Intel(R)", ""));
  EXPECT_EQ(bannerless[2], old[2]);
  EXPECT_THAT(bannerless[4], testing::EndsWith(": - - -"));
}

TEST(ImbLog, EachPartHasItsOwnMeanings) {
  const auto one = [](const std::string& heading, const std::string& table) {
    return points_in(fmt::format("# Benchmarking {}\n#bytes #repetitions {}\n", heading, table)).at(0);
  };
  EXPECT_EQ(one("PingPong\n# #processes = 8", "t[usec] Mbytes/sec Msg/sec\n100 9 1.50 200.00 2000000"),
            "multi-latency (8 ranks, suite p2p) at 100 B: 2 1.5 200");
  EXPECT_EQ(one("Ibcast\n# #processes = 4",
                "t_ovrl[usec] t_pure[usec] t_CPU[usec] overlap[%]\n100 9 7.00 4.00 4.00 25.00"),
            "bcast (4 ranks, nonblocking) at 100 B: 4 - 25");
  EXPECT_EQ(one("Bidir_Put\n# #processes = 2\n# MODE: AGGREGATE", "t[usec] Mbytes/sec\n100 9 2.00 50.00"),
            "put-bi-bandwidth (2 ranks) at 100 B: 2 - 100");
  EXPECT_EQ(one("PingPongMT\n# #processes = 2 (threads: 4)",
                "t_min[usec] t_max[usec] t_avg[usec] Mbytes/sec\n400 9 1.00 2.00 1.50 200.00"),
            "latency (2 ranks, 4 streams, threads 4) at 100 B: 2 1.5 200");
}

TEST(NcclLog, GivesFabmarksFigures) {
  const auto points = points_in(sample_log("nccl"));
  ASSERT_EQ(points.size(), 8);
  EXPECT_EQ(points[1], "allgather (4 ranks, nccl, cuda memory) at 16 B: - 20 3.2");
  EXPECT_EQ(points[3], "allgather (4 ranks, nccl, cuda memory) at 3906250 KiB: - 1.25e+07 1280");
  EXPECT_EQ(points[6], "allgather (4 ranks, nccl, cuda memory, in-place) at 1000000 B: - 80 50000");
  const Result launch = only_launch(sample_log("nccl"));
  EXPECT_EQ(launch.measurements[2].bus_bandwidth_mb_s, 30000);
  EXPECT_EQ(launch.circumstances.hosts().size(), 2);
  EXPECT_THAT(only_launch(replaced(sample_log("nccl"), "37.50       0", "37.50      12")).errors,
              ElementsAre(HasSubstr("wrong data")));
}

TEST(NcclLog, IsNamedByItsColumnsOnlyWhereTheyDecide) {
  const auto name = [](const std::string& row, const LogHints& hints = {}) {
    const std::string header =
        "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
    return only_launch(header + row + '\n', hints).measurements.at(0).point.series.benchmark;
  };
  const std::string unchecked = "4000 250 float none -1 1.00 4.00 3.00 N/A 1.00 4.00 3.00 N/A";
  EXPECT_EQ(name(unchecked), "");
  EXPECT_EQ(name(unchecked, {.benchmark = "alltoall"}), "alltoall");
  EXPECT_THAT([&] { name(unchecked, {.benchmark = "bcast"}); }, refuses_with("allgather or alltoall"));
  EXPECT_EQ(name("4000 250 float none -1 1.00 4.00 3.00 0 1.00 4.00 3.00 0"), "allgather");
  EXPECT_EQ(name("4000 250 float none -1 1.00 4.00 3.00 0 1.00 4.00 3.00 N/A"), "alltoall");
  EXPECT_EQ(name("4000 250 float sum -1 1.00 4.00 3.00 0 1.00 4.00 3.00 0"), "reduce-scatter-block");
  EXPECT_EQ(name("4000 1000 float sum -1 1.00 4.00 6.00 N/A 1.00 4.00 6.00 N/A"), "allreduce");
  EXPECT_EQ(name("4000 1000 float sum -1 1.00 4.00 4.00 0 1.00 4.00 4.00 N/A"), "sendrecv");
  EXPECT_EQ(name("4000 1000 float sum -1 1.00 4.00 4.00 N/A 1.00 4.00 4.00 N/A"), "");
  EXPECT_EQ(name("4000 1000 float none 0 1.00 4.00 4.00 0 1.00 4.00 4.00 0"), "bcast");
}

TEST(NcclLog, KnowsRccl) {
  const Result launch =
      only_launch(replaced(sample_log("nccl"), "# Using", "rccl-tests: Version develop:1a2b\n# Using"));
  EXPECT_EQ(launch.circumstances.tool, "rccl-tests develop:1a2b");
  EXPECT_EQ(describe(launch.measurements.at(0).point.series), "allgather (4 ranks, rccl, rocm memory)");
}

TEST(UcxLog, GivesFabmarksFigures) {
  EXPECT_THAT(points_in(sample_log("ucx")),
              ElementsAre("bandwidth (2 ranks, ucx, cuda:host memory) at 1 MiB: 100 - 10486",
                          "latency (2 ranks, ucx) at 1000 B: 2 - 500",
                          "unnamed benchmark (2 ranks, ucx, test small) at 8 B: 0.5 - 16.001",
                          "unnamed benchmark (2 ranks, ucx, test 4096) at 4 KiB: 2 - 2048"));
  const std::string whole = sample_log("ucx");
  EXPECT_FALSE(only_launch(whole.substr(0, whole.find("Final"))).complete);
}

TEST(Logs, RepeatsAndToolsAreSeparateLaunches) {
  const std::string job =
      kOmbLatency + "1 0.50\n" + kOmbLatency + "1 0.60\n" + sample_log("imb") + kOmbLatency + "2 0.70\n";
  const std::vector<Result> launches = parse_results(job, {});
  ASSERT_EQ(launches.size(), 3);
  EXPECT_EQ(launches[0].measurements.size(), 2);
  EXPECT_EQ(launches[1].measurements.at(0).time_us, 0.6);
  EXPECT_EQ(launches[2].circumstances.tool, "IMB 2021.7");
  EXPECT_EQ(parse_results('[' + to_json_text(launches[0]) + ',' + to_json_text(launches[2]) + ']', {}),
            (std::vector{launches[0], launches[2]}));
}

TEST(Logs, MessReadsLikeACleanFile) {
  check_property([] {
    const std::string clean = any_sample_log();
    const std::string prefix =
        *rc::gen::element<std::string>("", "\t", "> > ", " 0: ", "[0] ",
                                       "[1,0]<stdout>:", "[job-7@1,0]<stdout>: ", "2024-05-01T10:00:00.123Z ",
                                       "> 12: ", "\x1b[0m", "\xC2\xA0", "I0501 10:00:00.1 run.py:40] ");
    const std::string ending = *rc::gen::element<std::string>("\n", "\r\n", "\r", "  \n\n");
    std::string messy;
    for (const std::string_view line : split(clean, '\n')) {
      messy += prefix + std::string(line) + ending;
      if (*rc::gen::inRange(0, 5) > 0) continue;
      messy += *rc::gen::element<std::string>("", prefix) +
               *rc::gen::element<std::string>("[n1:77] warning: 12 pages", "2 more processes have sent help",
                                              "n1:7:7 [0] NCCL INFO Channel 00/02 : 0 1", "192.0.2.1",
                                              "# of nodes: 2", "{\"a\": 1}", "0 upgraded, 0 newly installed",
                                              "[17.5] [n1:7:0]   | 0..8184 | eager | posix/memory |") +
               ending;
    }
    RC_ASSERT(parse_results(messy, {}) == parse_results(clean, {}));
  });
}

TEST(Logs, AMessageInsideARowLosesNothing) {
  for (const auto& [peer, cell, message] : std::vector<std::array<std::string, 3>>{
           {"omb", "524288     ", "[n1:77] warning\n"},
           {"omb", "60.00", "[n1:77] warning"},
           {"imb", "1000         6.00", "[n1:77] warning\n"},
           {"nccl", "250000     float    none      -1",
            "3f2a:7:7 [0] NCCL INFO Launch\nn2:8:8 [0] NCCL INFO 2 rings\n"},
           {"nccl", "30.00       0", "n1:7:7 [0] NCCL INFO Launch\n"}}) {
    const std::string clean = sample_log(peer);
    EXPECT_EQ(points_in(replaced(clean, cell, cell + message)), points_in(clean)) << cell;
  }
}

TEST(Logs, ACutAnywhereGivesNoWrongFigure) {
  for (const char* peer : {"omb", "imb", "nccl", "ucx"}) {
    const std::string whole = sample_log(peer);
    std::map<Point, Measurement> truth;
    for (const Measurement& m : only_launch(whole).measurements) truth[m.point] = m;
    for (std::size_t length = 1; length < whole.size(); ++length) {
      std::vector<Result> launches;
      try {
        launches = parse_results(whole.substr(0, length), {});
      } catch (const UsageError& error) {
        EXPECT_THAT(error.what(), testing::AnyOf(HasSubstr("no results"), HasSubstr("empty")))
            << peer << length;
        continue;
      }
      for (const Measurement& m : launches.at(0).measurements) {
        ASSERT_TRUE(truth.contains(m.point)) << peer << length;
        const auto time = [](const Measurement& of) {
          return of.time_us.value_or(of.time_rank_mean_us.value_or(0));
        };
        const bool is_progress_report = m.point.series.layer == "ucx" && !launches[0].complete;
        if (is_progress_report) continue;
        ASSERT_NEAR(time(m), time(truth[m.point]), 1.5 * time(m) * m.rounding.value_or(0)) << peer << length;
      }
    }
  }
}

TEST(Logs, BadOnesNameTheLineAndCause) {
  EXPECT_THAT(reading(kOmbLatency), refuses_with("no results: line 2"));
  EXPECT_THAT(reading(kOmbLatency + "1 0.50\n2 0,55\n"), refuses_with("line 4: '0,55' is not a number"));
  EXPECT_THAT(reading(kOmbLatency + "1 -0.50\n"), refuses_with("line 3: '-0.50'"));
  EXPECT_THAT(reading(kOmbLatency + "1 0.50\n1 0.51\n"), refuses_with("line 4: the size does not grow"));
  EXPECT_THAT(reading(kOmbLatency + "1 0.50 0.60\n"), refuses_with("line 3: the row has more cells"));
  EXPECT_THAT(reading(replaced(sample_log("nccl"), "float", "quad")),
              refuses_with("line 14: expected a size"));
  EXPECT_THAT(reading("Dear all,\n1 2\n"), refuses_with("no results"));
  EXPECT_THAT(reading(std::string("\x1f\x8b\0", 3)), refuses_with("not plain text"));
  EXPECT_THAT(reading(std::string(100'000, '[')), refuses_with("nested deeper"));
  EXPECT_THAT([] { parse_benchmark_name("alreduce"); }, refuses_with("did you mean 'allreduce'"));
}

}  // namespace fabmark

#include <algorithm>
#include <climits>

#include "benchmarks/catalogue.hpp"
#include "cli/run/axes.hpp"
#include "cli/run/job.hpp"

#include "model/quantities.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

constexpr const char* kRunExamples =
    R"(  fabmark run                                     the standard suite on two local ranks
  mpirun -n 2 fabmark run latency bandwidth --expect-nodes 2
  srun -N 4 -n 64 fabmark run collectives --ranks 8,64 -o before.json
  fabmark run latency --sizes 4000:4200:+20 --precision 1%
  fabmark run -n 4 allreduce --datatype float,double --in-place --format csv)";

struct Typed {
  RunOptions options;
  std::vector<std::string> names;
  std::vector<const Axis*> axes;
};

ExitStatus run(Typed& typed) {
  RunOptions& options = typed.options;
  std::vector<std::string> names;
  for (const std::string& word : typed.names) {
    for (const std::string_view name : split(word, ',')) names.emplace_back(name);
  }
  const Invocation& invocation = options.invocation;
  if (names.empty()) names = invocation.usual_benchmarks;
  if (options.request.layers.empty() && std::ranges::all_of(names, [&](auto& name) {
        return std::ranges::count(invocation.usual_benchmarks, name) > 0;
      })) {
    std::ranges::copy_if(invocation.usual_layers, std::back_inserter(options.request.layers),
                         [](const Layer* layer) { return layer->why_unavailable().empty(); });
  }
  select_benchmarks(names, options.request);
  check_axes_apply(typed.axes, options.request);

  return run_here_or_launch(options);
}

}  // namespace

Action define_run(Options options, const Invocation& invocation) {
  using Text = const std::string&;
  const auto typed = std::make_shared<Typed>();
  RunOptions& chosen = typed->options;
  chosen.invocation = invocation;

  options.describe("Measure, under mpirun or srun, or on local ranks that it starts itself", kRunExamples);
  options.words("NAME", "Benchmarks or suites (standard); `fabmark list` names them", typed->names, false);
  options.value("-n", "N", "Local ranks to start where there is no launcher (2)",
                [&](Text text) { chosen.local_ranks = parse_count(text, 1, 4096); });
  options.value("-o,--output", "FILE", "The result file (a new fabmark-DATE-TIME.json)",
                [&](Text text) { chosen.output = text; });
  options.format(chosen.format);
  options.value("--expect-nodes", "N", "Exit 1 unless the ranks are on N hosts",
                [&](Text text) { chosen.expected_nodes = parse_count(text, 1, INT_MAX); });
  options.value("--timeout", "SECONDS", "Give up when one point makes no progress for this long (60)",
                [&](Text text) { chosen.timeout_s = parse_seconds(text); });
  options.flag("--no-probes", "Do not look for the transport, the eager limits and dips",
               [&] { chosen.probes = false; });

  options.flag("--assume-gpu-aware", "Pass GPU memory to an MPI that does not report support for it",
               [&] { chosen.assume_gpu_aware = true; });

  options.value("--start-at", "SECONDS",
                "Begin at this time since 1970, as from date +%s, together with another job",
                [&](Text text) { chosen.start_at = parse_count(text, 1, INT_MAX); });

  options.group("Sampling");
  options.value("--precision", "PERCENT", "Sample until the 95% interval is this close to the median (2%)",
                [&](Text text) { chosen.precision = parse_percentage(text); });
  options.value("--budget", "SECONDS",
                "The most sampling time for one point, as 50ms (by default the points share a few ms each)",
                [&](Text text) { chosen.budget_s = parse_seconds(text); });
  options.value("--seed", "N", "Seed of the order in which points are visited (1)",
                [&](Text text) { chosen.seed = parse_count(text, 0, INT_MAX); });

  options.group("Axes (comma-separated lists; every combination is measured)");
  add_axes(options, chosen.request, typed->axes);
  return [typed] { return run(*typed); };
}

}  // namespace fabmark

#include "cli/run/job.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "benchmarks/one_sided/availability.hpp"
#include "benchmarks/own_launch.hpp"
#include "cli/run/link_scan.hpp"
#include "cli/run/local_launch.hpp"
#include "cli/run/recorder.hpp"
#include "cli/run/requirements.hpp"
#include "cli/run/second_look.hpp"
#include "measure/memory_limit.hpp"
#include "measure/start_up_limit.hpp"
#include "memory/allocator.hpp"
#include "model/secrets.hpp"
#include "probe/caches.hpp"
#include "probe/effective_settings.hpp"
#include "probe/hazards.hpp"
#include "probe/ignored_settings.hpp"
#include "probe/paths.hpp"
#include "probe/settings.hpp"
#include "render/text/findings_text.hpp"

namespace fabmark {
namespace {

// Taken before MPI_Init, which adds variables of its own.
Circumstances circumstances_of(const RunOptions& options, const Launch& launch) {
  return {.tool = "fabmark " FABMARK_VERSION,
          .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
          .command = redact_arguments(options.invocation.arguments),
          .library = library_name(),
          .launcher = launch.launcher,
          .allocated_nodes = launch.allocated_nodes,
          .expected_nodes = options.expected_nodes,
          .settings = tuning_variables(environ)};
}

// Says what can make MPI_Init crash, and returns what it said.
Findings warn_before_init(const Circumstances& run, const HostLimits& limits, const Launch& launch) {
  if (launch.rank != 0) return {};
  Result early{.circumstances = run};
  early.circumstances.hazards =
      container_hazards(limits, Seat::of_this_process().host(),
                        Placement::first_ranks(launch.local_size.value_or(2)), run.library);
  // MPICH fails in MPI_Init on a missing rules file.
  if (!running_library().is_open_mpi()) {
    if (auto hazard =
            find_unreadable_rules_file(read_environment(), running_library(), Seat::of_this_process().host()))
      early.circumstances.hazards.push_back(*std::move(hazard));
  }
  Findings findings;
  find_hazards(early, findings);
  fmt::print(stderr, "{}", render_warnings(findings));
  return findings;
}

// What a rank learns before MPI_Init.
struct Arrival {
  Circumstances circumstances;
  GpuChoice gpu;
  HostLimits limits;
  Findings warnings;
};

std::size_t count_measurable(const Plan& plan, const LinkScan& links) {
  const auto count =
      std::count_if(plan.cases.begin(), plan.cases.end(), [](auto& one) { return one.skipped.empty(); });
  if (count > 0) return count;
  if (links.is_planned()) return 1;
  const Case& last = plan.cases.back();
  throw UsageError("nothing can be measured. {}: {}", describe(last.point), last.skipped);
}

void wait_for_start(std::time_t start, const World& world, Watchdog& watchdog) {
  world.agree([&] {
    if (const std::time_t late = std::time(nullptr) - start; world.rank() == 0 && late >= 0) {
      throw UsageError("--start-at had passed by {} s when the job was ready; choose a later time", late);
    }
  });
  // Each rank sleeps by rank 0's clock, so that none waits for another without a limit.
  const auto pause = std::chrono::system_clock::from_time_t(start) - std::chrono::system_clock::now();
  const auto agreed_pause = world.everyone().broadcast_one(pause);
  watchdog.rest();
  std::this_thread::sleep_for(agreed_pause);
  watchdog.beat("while starting", world.rank());
}

// The plans outlive the call because the watchdog may name one of their points.
ExitStatus measure(RunOptions options, Arrival arrival, const World& world, Watchdog& watchdog, Plan& plan,
                   Plan& finer) {
  Circumstances& circumstances = arrival.circumstances;
  const GpuChoice& gpu = arrival.gpu;
  const Placement placement(world.everyone().gather_all(Seat::of_this_process(gpu.identity)));
  if (placement.hosts().size() > 1 && !running_library().is_open_mpi()) watchdog.abort_job_on_failure();
  watchdog.connect_ranks(world.everyone(), placement);
  if (options.request.windows.empty() && std::ranges::any_of(options.request.benchmarks, [](auto* benchmark) {
        return benchmark->has(kWindowed);
      }))
    options.request.in_flight_bytes = measure_in_flight_bytes(world, placement);
  std::optional<Sheet> sheet;
  if (options.sheet_for) sheet = options.sheet_for(placement.size());
  plan = sheet ? sheet->plan(placement, world.rank()) : make_plan(options.request, placement, world.rank());
  settle_company(plan, options.request, placement);
  if (needs_thread_multiple(options.request)) {
    world.require_thread_multiple();
    circumstances.settings["thread level"] = "MPI_THREAD_MULTIPLE";
  }
  LinkScan links(options, world, placement, watchdog, plan);
  circumstances.versions = check_requirements(options, plan, gpu, world, placement[world.rank()].host());
  rma::skip_unavailable_windows(plan, world);
  fit_into_memory(plan, world, placement, !options.request.sizes.empty());
  if (world.rank() == 0) circumstances.effective_settings = record_effective_settings();
  circumstances.hazards = survey_hazards(world, placement, arrival.limits, circumstances);
  const Pace pace(options.budget_s, options.precision, count_measurable(plan, links),
                  agreement_time(world.everyone()));
  Worker worker(world, placement, plan, watchdog);
  PathProbes probes(world, placement);
  if (options.probes) circumstances.paths = probes.find_transports();

  if (options.start_at) wait_for_start(*options.start_at, world, watchdog);

  std::optional<Leader> leader;
  std::optional<Recorder> recorder;
  world.agree([&] {
    if (world.rank() != 0) return;
    circumstances.cpu = cpu_model();
    circumstances.cache_bytes = cache_sizes();
    circumstances.ranks = placement.describe();
    links.amend(circumstances.ranks, plan);
    const Method method{options.precision, static_cast<double>(pace.budget()) / kSecond, options.seed};
    leader.emplace(worker, plan, placement, pace,
                   Result{.notes = plan.notes, .circumstances = std::move(circumstances), .method = method});
    recorder.emplace(*leader, links.survey(), sheet ? &*sheet : nullptr, options, watchdog, arrival.warnings);
  });

  try {
    links.run([&] { recorder->after_visit(); });
    leader ? leader->run([&] { recorder->after_visit(); }) : worker.follow();
    if (options.probes) {
      watchdog.beat("while probing the eager limits, which --no-probes leaves out", world.rank());
      std::vector<Path> paths = probes.find_protocols();
      if (leader) leader->set_paths(std::move(paths));
      if (!sheet) finer = plan_second_look(leader, plan, options.request, placement, world);
      settle_company(finer, options.request, placement);
    }
    if (!finer.cases.empty()) {
      worker.take_on(finer);
      leader ? leader->take_second_look(finer) : worker.follow();
    }
  } catch (const std::exception& error) {
    watchdog.give_up(fmt::format("failed ({})", error.what()));
  }
  watchdog.stay_awake();
  world.everyone().largest(0);  // a rank that was suspended earlier is found here
  // A reader such as `less` may hold up the output for as long as it likes.
  watchdog.rest();
  ExitStatus status = recorder ? recorder->finish() : ExitStatus::fine;
  status = world.everyone(Waiting::nap).broadcast_one(status);
  watchdog.expect_exit(status);
  return status;
}

}  // namespace

ExitStatus run_here_or_launch(const RunOptions& options) {
  const Launch launch = Launch::from_environment();
  if (!launch.launcher.empty()) return run_job(options, launch);
  if (options.output) ResultFile::check_path(*options.output);
  return launch_locally(options);
}

ExitStatus run_job(const RunOptions& options, const Launch& launch) {
  check_before_init(launch);
  CpuTopology::get_cached();  // before MPI_Init starts threads
  const HostLimits limits = HostLimits::of_this_process();
  Arrival arrival{circumstances_of(options, launch), choose_gpu(options.request, launch), limits};
  arrival.warnings = warn_before_init(arrival.circumstances, limits, launch);
  World world = [&] {
    const StartUpLimit limit(launch.rank, options.timeout_s);
    return World(needs_thread_multiple(options.request));
  }();
  settle_allocator();
  Plan plan;
  Plan finer;
  Watchdog watchdog(world.rank(), options.timeout_s);
  world.on_error([&](const std::string& text) { watchdog.give_up("got an error from MPI (" + text + ")"); });
  try {
    check_job(launch, world.size(), options);
    const ExitStatus status = measure(options, std::move(arrival), world, watchdog, plan, finer);
    world.finalize();
    return status;
  } catch (const UsageError& error) {
    // All ranks are here. The message goes out before MPI_Finalize, which can hang.
    if (world.rank() == 0 && (world.size() > 1 || launch.rank == 0)) print_error(error.what());
    watchdog.expect_exit(ExitStatus::unusable);
    world.finalize();
    if (world.size() == 1 && launch.rank != 0) let_first_rank_speak();
    return ExitStatus::unusable;
  }
}

}  // namespace fabmark

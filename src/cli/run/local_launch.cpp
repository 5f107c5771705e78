#include "cli/run/local_launch.hpp"

#include <fmt/ranges.h>
#include <utility>

#include <cstdlib>

#include "comm/handles.hpp"
#include "formats/output_file.hpp"
#include "system/child_process.hpp"

namespace fabmark {
namespace {

// Set for the ranks, so that a launcher whose variables are unknown cannot start an endless chain of
// launches.
constexpr const char* kStartedByUs = "FABMARK_STARTED_LOCALLY";

[[noreturn]] void reject_one_rank(const RunOptions& options) {
  auto [words, arguments] = std::pair(options.invocation.program, options.invocation.arguments);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word == "-n") ++i;
    if (!word.starts_with("-n")) words.push_back(word);
  }
  throw UsageError("communication needs at least 2 ranks, and this job has 1; type: {} -n 2 {}",
                   FABMARK_MPIEXEC, fmt::join(words, " "));
}

[[noreturn]] void reject_launcher(const Launch& launch) {
  const char* const with_pmi = running_library().is_open_mpi() ? "srun --mpi=pmix" : "srun --mpi=pmi2";
  throw UsageError(
      "{} started {} processes that cannot find each other, so each is rank 0 of 1. This fabmark is built "
      "with {}; "
      "start it with {}{}",
      launch.without_pmi ? "srun, without PMI," : launch.launcher,
      launch.size ? fmt::to_string(*launch.size) : "several", library_name(), FABMARK_MPIEXEC,
      launch.launcher == "srun" ? fmt::format(" or {}", with_pmi) : "");
}

}  // namespace

ExitStatus launch_locally(const RunOptions& options) {
  const int ranks = options.local_ranks.value_or(2);
  if (ranks == 1) reject_one_rank(options);
  if (std::getenv(kStartedByUs) != nullptr)
    throw UsageError("{} did not say which rank this is", FABMARK_MPIEXEC);
  setenv(kStartedByUs, "1", 1);
  if (options.output) const OutputFile writable(*options.output);

  // A launcher's binding would break out of a mask that the user set.
  const Seat seat = Seat::of_this_process();
  // Without a topology, two hardware threads a core are assumed.
  const std::size_t core_count = seat.cores.any() ? seat.cores.count() : seat.cpus.count() / 2;
  const bool bind = !seat.is_restricted && std::cmp_less_equal(ranks, core_count);
  std::vector<std::string> words{FABMARK_MPIEXEC, "-n", fmt::to_string(ranks)};
  if (running_library().is_open_mpi()) {
    words.insert(words.end(), {"--allow-run-as-root", "--host", fmt::format("localhost:{}", ranks),
                               "--bind-to", bind ? "core" : "none"});
    // With a slot for each rank, Open MPI does not know that they share cores.
    if (static_cast<std::size_t>(ranks) > seat.cpus.count()) setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
  } else {
    words.insert(words.end(), {"-launcher", "fork", "-hosts", "localhost"});
    if (bind) words.insert(words.end(), {"-bind-to", "core"});
  }
  for (const auto& more : {options.invocation.program, options.invocation.arguments})
    words.insert(words.end(), more.begin(), more.end());

  const int status = run_child(words);
  return status == 0 || status == 2 ? static_cast<ExitStatus>(status) : ExitStatus::bad_news;
}

void check_before_init(const Launch& launch) {
  if (launch.without_pmi && launch.size > 1 && running_library().is_open_mpi()) reject_launcher(launch);
}

void check_job(const Launch& launch, int world_size, const RunOptions& options) {
  if (world_size == 1 && (launch.size > 1 || launch.rank > 0)) reject_launcher(launch);
  if (world_size == 1) reject_one_rank(options);
  if (options.local_ranks && *options.local_ranks != world_size) {
    throw UsageError(
        "-n {} is for runs without a launcher, and {} started {} ranks; --ranks {} uses fewer of them",
        *options.local_ranks, launch.launcher, world_size, std::min(*options.local_ranks, world_size));
  }
}

}  // namespace fabmark

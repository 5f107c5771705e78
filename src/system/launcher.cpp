#include "system/launcher.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "model/text.hpp"

namespace fabmark {
namespace {

struct LauncherVariables {
  const char* launcher;
  const char* marker;
  const char* rank;
  const char* size;
  const char* local_rank;
};

// An mpirun inside a Slurm job leaves Slurm's variables in place, so its own come first.
constexpr std::array kLaunchers{
    LauncherVariables{"Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK",
                      "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    LauncherVariables{"Hydra's mpiexec", "MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    LauncherVariables{"mpirun_rsh", "MPIRUN_RANK", "MPIRUN_RANK", "MPIRUN_NPROCS",
                      "MV2_COMM_WORLD_LOCAL_RANK"},
    LauncherVariables{"PALS's mpiexec", "PALS_RANKID", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID"},
    LauncherVariables{"srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
                      "SLURM_LOCALID"},
    LauncherVariables{"a PMI launcher", "PMI_RANK", "PMI_RANK", "PMI_SIZE", "FLUX_TASK_LOCAL_ID"},
    LauncherVariables{"a PMIx launcher", "PMIX_RANK", "PMIX_RANK", "PMI_SIZE", "JSM_NAMESPACE_LOCAL_RANK"},
    LauncherVariables{"aprun", "ALPS_APP_PE", "ALPS_APP_PE", "PMI_SIZE", "PMI_LOCAL_RANK"},
};

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

std::optional<int> number_in(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? to_number<int>(value) : std::nullopt;
}

}  // namespace

Launch Launch::from_environment() {
  Launch launch;
  launch.allocated_nodes = number_in(is_set("SLURM_JOB_NUM_NODES") ? "SLURM_JOB_NUM_NODES" : "SLURM_NNODES");
  for (const LauncherVariables& variables : kLaunchers) {
    if (!is_set(variables.marker)) continue;
    const bool is_srun = std::string_view(variables.launcher) == "srun";
    // `srun --pty bash` started the user's shell, not this process.
    if (is_srun && is_set("SLURM_PTY_PORT") && number_in(variables.size) == 1) break;
    launch.launcher = variables.launcher;
    launch.rank = number_in(variables.rank).value_or(0);
    // Ranks dealt in blocks still get different devices this way.
    launch.local_rank = number_in(variables.local_rank).value_or(launch.rank);
    launch.size = number_in(variables.size);
    launch.local_size =
        number_in(is_set("MPI_LOCALNRANKS") ? "MPI_LOCALNRANKS" : "OMPI_COMM_WORLD_LOCAL_SIZE");
    if (const auto nodes = number_in("SLURM_STEP_NUM_NODES"); is_srun && nodes) {
      launch.local_size = (launch.size.value_or(1) + *nodes - 1) / std::max(*nodes, 1);
    }
    launch.without_pmi = is_srun && !is_set("PMI_RANK") && !is_set("PMI_FD") && !is_set("PMIX_RANK");
    break;
  }
  return launch;
}

void wait_for_output_forwarding(std::size_t byte_count) {
  // The launcher gives a rank a pseudo-terminal, which cannot be asked whether it has been read.
  constexpr std::size_t kSingleReadBytes = 4000;
  if (byte_count > kSingleReadBytes && is_set("PRTE_LAUNCHED"))
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

void take_leave_of_launcher() {
  const std::optional<int> descriptor = number_in("PMI_FD");
  if (!descriptor || !is_set("MPI_LOCALNRANKS")) return;
  constexpr std::string_view kGoodbye = "cmd=finalize\n";
  constexpr int kPatienceMs = 5000;
  if (send(*descriptor, kGoodbye.data(), kGoodbye.size(), MSG_NOSIGNAL) <= 0) return;
  // Hydra answers, and then closes the socket.
  std::array<char, 256> answer{};
  pollfd watched{*descriptor, POLLIN, 0};
  while (poll(&watched, 1, kPatienceMs) > 0 &&
         recv(*descriptor, answer.data(), answer.size(), MSG_DONTWAIT) > 0) {
  }
}

bool messages_reach_terminal() {
  constexpr int kGenerations = 4;
  std::filesystem::path process = "/proc/" + std::to_string(getppid());
  for (int generation = 0; generation < kGenerations; ++generation) {
    std::string pid;
    std::string name;
    std::string state;
    std::string parent;
    if (!(std::ifstream(process / "stat") >> pid >> name >> state >> parent)) break;
    if (name.starts_with("(mpirun") || name.starts_with("(mpiexec") || name.ends_with("terun)")) {
      std::error_code unreadable;
      const std::string target = std::filesystem::read_symlink(process / "fd/2", unreadable);
      return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
    }
    process = "/proc/" + parent;
  }
  return isatty(STDERR_FILENO) != 0;
}

}  // namespace fabmark

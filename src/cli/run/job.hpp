#pragma once

#include "cli/run/run_options.hpp"
#include "system/launcher.hpp"

namespace fabmark {

// One rank of `fabmark run`, from MPI_Init to MPI_Finalize.
ExitStatus run_job(const RunOptions& options, const Launch& launch);

// Under a launcher this process is a rank; otherwise it starts local ones.
ExitStatus run_here_or_launch(const RunOptions& options);

}  // namespace fabmark

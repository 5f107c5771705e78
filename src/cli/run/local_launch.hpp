#pragma once

#include "cli/run/run_options.hpp"
#include "system/launcher.hpp"

namespace fabmark {

// Starts this command line again on local ranks, under the launcher of the MPI that fabmark was built with.
ExitStatus launch_locally(const RunOptions& options);

// Throws UsageError where MPI_Init is known to abort, with no word of the cause.
void check_before_init(const Launch& launch);
// Throws UsageError unless MPI sees the job that the launcher started, and it has ranks enough.
void check_job(const Launch& launch, int world_size, const RunOptions& options);

}  // namespace fabmark

#pragma once

#include "cli/command.hpp"

namespace fabmark {

// The commands that need MPI. A build without it has none.
struct MeasuringCommands {
  decltype(&define_run) run = nullptr;
  decltype(&define_list) list = nullptr;
};

// Runs the command line, and returns the exit status.
int dispatch(const Invocation& invocation, MeasuringCommands measuring);

// Runs `action`, and prints what it throws.
int exit_status_of(const Action& action);

}  // namespace fabmark

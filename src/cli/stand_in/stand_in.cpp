#include "cli/stand_in/stand_in.hpp"

#include <cstdlib>

#include "cli/run/job.hpp"
#include "cli/stand_in/imb_options.hpp"
#include "cli/stand_in/omb_options.hpp"

namespace fabmark {
namespace {

std::string_view file_name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

template <class Options>
ExitStatus stand_in_for(const Invocation& invocation) {
  const std::string_view name = file_name_in(invocation.program.front());
  const Options typed(name, invocation.arguments);
  if (!typed.help.empty()) {
    if (Launch::from_environment().rank == 0) print_output(typed.help);
    return ExitStatus::fine;
  }
  const char* const output = std::getenv("FABMARK_OUTPUT");
  RunOptions options{.invocation = invocation, .output = output != nullptr ? output : "/dev/null"};
  options.sheet_for = [&](int ranks) { return sheet_of(typed, ranks); };
  // What must be known before MPI starts is the same for any number of ranks.
  options.request = typed.outline();
  const char* const vouches = std::getenv("FABMARK_ASSUME_GPU_AWARE");
  options.assume_gpu_aware = vouches != nullptr && std::string_view(vouches) == "1";
  // The originals wait for ever, and one of their operations can be a window of large messages.
  options.timeout_s = 600;
  return run_here_or_launch(options);
}

}  // namespace

bool stands_in(std::string_view program_path) {
  const std::string_view name = file_name_in(program_path);
  return name.starts_with("osu_") || name.starts_with("IMB-");
}

ExitStatus run_stand_in(const Invocation& invocation) {
  return file_name_in(invocation.program.front()).starts_with("osu_") ? stand_in_for<OmbOptions>(invocation)
                                                                      : stand_in_for<ImbOptions>(invocation);
}

}  // namespace fabmark

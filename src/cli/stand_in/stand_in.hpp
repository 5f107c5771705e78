#pragma once

#include <string_view>

#include "cli/command.hpp"

// The program under the names of OMB's and IMB's programs.
namespace fabmark {

bool stands_in(std::string_view program_path);
ExitStatus run_stand_in(const Invocation& invocation);

}  // namespace fabmark

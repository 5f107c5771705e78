#pragma once

#include <filesystem>
#include <string>

#include "model/error.hpp"
#include "model/result.hpp"

// One launch of one of `ab`'s command lines.
namespace fabmark {

struct TrialFailure {
  std::string message;  // with the end of the launch's output
  ExitStatus status;
};

// Runs `command` in a shell, and keeps its result as STEM.json and its output as STEM.log. Throws
// TrialFailure.
Result run_trial(const std::string& command, const std::filesystem::path& stem, int seed, double timeout_s);

}  // namespace fabmark

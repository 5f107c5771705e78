#pragma once

#include <string>
#include <vector>

#include "analysis/comparison.hpp"
#include "cli/command.hpp"
#include "formats/csv.hpp"
#include "formats/input.hpp"

// What the commands that take result files and logs share.
namespace fabmark {

// --ranks and --benchmark
void add_log_hints(Options& options, LogHints& hints);

// One for each launch: a job log that repeats a benchmark gives several, all with the file's name.
std::vector<NamedResult> read_inputs(const std::vector<std::string>& files, const LogHints& hints);

// The files as one side of a comparison.
Contender read_contender(const std::vector<std::string>& files, const LogHints& hints);

// The files before and after --vs.
struct TwoSides {
  std::vector<std::string> old_files;
  std::vector<std::string> new_files;

  std::vector<std::string> all() const;
  std::vector<Contender> read(const LogHints& hints) const;
};

}  // namespace fabmark

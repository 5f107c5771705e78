#pragma once

#include <string>
#include <vector>

namespace fabmark {

// Runs a program to its end, and passes on the signals that ask this process to stop. Returns its exit
// status, or 128 plus the signal that ended or interrupted it. Throws UsageError if it cannot be started, or
// if it succeeds and its output cannot be written.
int run_child(const std::vector<std::string>& command_line);

struct ChildEnd {
  int status = 0;
  bool interrupted = false;
  bool timed_out = false;
};

// Like `run_child`, with its output in the file `log`. It is stopped after `timeout_s`, with all that it
// started.
ChildEnd run_logged_child(const std::vector<std::string>& command_line, const std::string& log,
                          double timeout_s);

}  // namespace fabmark

#pragma once

#include <array>
#include <thread>

namespace fabmark {

// Copies a child's standard output to this process's and records write errors, which MPI launchers ignore. A
// terminal is left to the child.
class OutputRelay {
 public:
  // Throws UsageError if standard output is closed.
  OutputRelay();
  OutputRelay(const OutputRelay&) = delete;
  OutputRelay& operator=(const OutputRelay&) = delete;
  ~OutputRelay() { finish(); }

  // Call after fork: the first in the child, the second in the parent.
  void redirect_child() const;
  void start();

  // Copies the remaining output of a child that has exited. Returns the errno of the first failed write, or
  // 0.
  int finish();

 private:
  void copy_output(const std::stop_token& stop);

  std::array<int, 2> pipe_{-1, -1};
  bool includes_stderr_ = false;  // both streams go to one file, and a common pipe keeps their order
  int write_error_ = 0;
  std::jthread thread_;
};

}  // namespace fabmark

#pragma once

#include <future>
#include <thread>

namespace fabmark {

// Ends the process unless it is destroyed in time. It covers MPI_Init, which the Watchdog cannot, since the
// libraries set their own signal handlers there.
class StartUpLimit {
 public:
  StartUpLimit(int rank, double timeout_s);
  StartUpLimit(const StartUpLimit&) = delete;
  StartUpLimit& operator=(const StartUpLimit&) = delete;
  ~StartUpLimit();

 private:
  std::promise<void> started_;
  std::thread thread_;
};

}  // namespace fabmark

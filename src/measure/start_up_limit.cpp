#include "measure/start_up_limit.hpp"

#include <unistd.h>

#include "model/error.hpp"

namespace fabmark {

StartUpLimit::StartUpLimit(int rank, double timeout_s)
    : thread_([rank, timeout_s, started = started_.get_future()] {
        // A large job is slow to start. Rank 0 is given the time to speak alone.
        const double limit_s = 5 * timeout_s;
        const std::chrono::duration<double> patience(limit_s + (rank == 0 ? 0 : 2));
        if (started.wait_for(patience) == std::future_status::ready) return;
        fmt::print(stderr,
                   "error: MPI did not start within {:g} s: a rank does not answer, or the job needs a "
                   "longer --timeout\n",
                   limit_s);
        _exit(static_cast<int>(ExitStatus::bad_news));
      }) {}

StartUpLimit::~StartUpLimit() {
  started_.set_value();
  thread_.join();
}

}  // namespace fabmark

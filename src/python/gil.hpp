#pragma once

#include <nanobind/nanobind.h>

#include <sched.h>

#include <chrono>

namespace fabmark::python {

namespace nb = nanobind;

// Python kills a daemon thread that asks for the GIL while it exits, and no C++ frame survives that. So from
// `stop_lending` on, work keeps the GIL.
class Gil {
 public:
  // `work` must not touch Python.
  static void lend_during(auto&& work) { stopped_ ? work() : lend_anyway_during(work); }

  static void lend_anyway_during(auto&& work) {
    const Loan loan;
    const nb::gil_scoped_release released;
    work();
  }

  // Returns when every thread has had the GIL back, but for one that waits for a rank that never comes.
  static void stop_lending() {
    stopped_ = true;
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    while (loans_ > 0 && std::chrono::steady_clock::now() < limit) {
      const nb::gil_scoped_release released;
      sched_yield();
    }
  }

 private:
  struct Loan {
    Loan() { ++loans_; }
    ~Loan() { --loans_; }
  };

  // The GIL guards both.
  static inline bool stopped_ = false;
  static inline int loans_ = 0;
};

}  // namespace fabmark::python

#pragma once

#include <cstdint>

#include "measure/clock.hpp"

namespace fabmark {

// Arithmetic that stands for a program's own work. It is a number of steps and never looks at a clock, so
// whatever takes the core away from it makes it longer.
class Computing {
 public:
  explicit Computing(bool on_gpu) : on_gpu_(on_gpu) {}

  // As many as take `duration` when nothing else runs. The first call calibrates.
  std::uint64_t steps_for(double duration_ns) const;

  // On the GPU the work goes on until `end`; on the CPU it is done when `begin` returns.
  void begin(std::uint64_t steps) const;
  void end() const;

 private:
  double calibrate_step_ns() const;

  bool on_gpu_;
};

}  // namespace fabmark

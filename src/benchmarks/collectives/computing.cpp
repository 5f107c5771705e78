#include "benchmarks/collectives/computing.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "gpu/busy_work.hpp"

namespace fabmark {

void Computing::begin(std::uint64_t steps) const {
  if (on_gpu_) {
    gpu::compute(steps);
  } else {
    [[maybe_unused]] volatile const std::uint32_t kept = gpu::busy_work(steps);
  }
}

void Computing::end() const {
  if (on_gpu_) gpu::finish(gpu::Lane::compute);
}

double Computing::calibrate_step_ns() const {
  // Long enough that launching a kernel hardly counts.
  constexpr std::uint64_t kSteps = 1 << 17;
  Nanoseconds quickest = std::numeric_limits<Nanoseconds>::max();
  for (int trial = 0; trial < 10; ++trial) {
    const Nanoseconds start = now();
    begin(kSteps);
    end();
    quickest = std::min(quickest, now() - start);
  }
  return static_cast<double>(quickest) / kSteps;
}

std::uint64_t Computing::steps_for(double duration_ns) const {
  static std::array<double, 2> known{};
  double& step_ns = known.at(on_gpu_ ? 1 : 0);
  if (step_ns == 0) step_ns = calibrate_step_ns();
  return static_cast<std::uint64_t>(duration_ns / step_ns) + 1;
}

}  // namespace fabmark

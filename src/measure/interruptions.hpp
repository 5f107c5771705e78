#pragma once

#include <algorithm>
#include <cstdint>

#include "measure/clock.hpp"

// The kernel's evidence, obtained without MPI, of what interrupted a trial.
namespace fabmark {

struct Interruptions {
  // Time in which a rank was runnable but not running: preempted, throttled, or stolen by the hypervisor.
  Nanoseconds off_cpu_ns = 0;
  std::uint64_t context_switch_count = 0;  // involuntary
  std::uint64_t retransmission_count = 0;  // TCP segments

  // Combines two ranks. Those of one host share the retransmission counter.
  static void merge(Interruptions& total, const Interruptions& other) {
    total.off_cpu_ns += other.off_cpu_ns;
    total.context_switch_count += other.context_switch_count;
    total.retransmission_count = std::max(total.retransmission_count, other.retransmission_count);
  }
};

// Measures the calling thread between `start` and `stop`.
class InterruptionMeter {
 public:
  InterruptionMeter();

  void start() { start_ = read_usage(); }
  // With `uses_network`, an interval of 1 ms or more also gets the retransmissions since the last such one.
  Interruptions stop(bool uses_network);

 private:
  struct ThreadUsage {
    Nanoseconds wall_ns = 0;
    Nanoseconds cpu_ns = 0;
    long voluntary_switch_count = 0;
    long involuntary_switch_count = 0;
  };
  static ThreadUsage read_usage();

  ThreadUsage start_;
  std::uint64_t retransmission_total_;
};

}  // namespace fabmark

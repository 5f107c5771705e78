#include "measure/interruptions.hpp"

#include <sys/resource.h>

#include <fstream>
#include <sstream>
#include <string>
#include <utility>

namespace fabmark {
namespace {

// Of this network namespace. /proc/net/snmp has a line of names and then a line of values for each protocol.
std::uint64_t read_retransmission_total() {
  std::ifstream file("/proc/net/snmp");
  for (std::string names, values; std::getline(file, names) && std::getline(file, values);) {
    if (!names.starts_with("Tcp:")) continue;
    std::istringstream name_stream(names);
    std::istringstream value_stream(values);
    for (std::string name, value; name_stream >> name && value_stream >> value;) {
      if (name == "RetransSegs") return std::stoull(value);
    }
  }
  return 0;
}

}  // namespace

InterruptionMeter::InterruptionMeter() : retransmission_total_(read_retransmission_total()) {}

InterruptionMeter::ThreadUsage InterruptionMeter::read_usage() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  // The kernel leaves steal time out of this clock.
  timespec cpu{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  return {now(), cpu.tv_sec * kSecond + cpu.tv_nsec, usage.ru_nvcsw, usage.ru_nivcsw};
}

Interruptions InterruptionMeter::stop(bool uses_network) {
  const ThreadUsage end = read_usage();
  const Nanoseconds wall_ns = end.wall_ns - start_.wall_ns;
  Interruptions interruptions;
  interruptions.context_switch_count = end.involuntary_switch_count - start_.involuntary_switch_count;
  // A thread that only slept of its own accord was not interrupted.
  if (interruptions.context_switch_count > 0 || end.voluntary_switch_count == start_.voluntary_switch_count)
    interruptions.off_cpu_ns = std::max<Nanoseconds>(0, wall_ns - (end.cpu_ns - start_.cpu_ns));
  // Reading the counter takes as long as a short trial, and no retransmission timer is shorter than this.
  if (uses_network && wall_ns >= kMillisecond) {
    const std::uint64_t previous_total = std::exchange(retransmission_total_, read_retransmission_total());
    interruptions.retransmission_count =
        retransmission_total_ - std::min(previous_total, retransmission_total_);
  }
  return interruptions;
}

}  // namespace fabmark

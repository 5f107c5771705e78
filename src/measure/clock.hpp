#pragma once

#include <cstdint>
#include <ctime>

namespace fabmark {

using Nanoseconds = std::int64_t;

inline constexpr Nanoseconds kMicrosecond = 1'000;
inline constexpr Nanoseconds kMillisecond = 1'000'000;
inline constexpr Nanoseconds kSecond = 1'000'000'000;

inline Nanoseconds now() {
  timespec time;  // NOLINT(cppcoreguidelines-pro-type-member-init): nothing extra in the timed path
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

// What reading the clock before and after adds to an interval.
double clock_cost_ns();

// The leader's clock as a line through this rank's own: an offset, and the drift of that offset.
class SharedClock {
 public:
  Nanoseconds from_local(Nanoseconds local) const { return local + offset_at(local); }
  Nanoseconds to_local(Nanoseconds shared) const { return shared - offset_at(shared - latest_.offset); }

  // At `local`, the leader's clock showed `shared`.
  void observe(Nanoseconds local, Nanoseconds shared);

 private:
  struct Observation {
    Nanoseconds local = 0;
    Nanoseconds offset = 0;
  };

  Nanoseconds offset_at(Nanoseconds local) const {
    return latest_.offset + static_cast<Nanoseconds>(drift_ * static_cast<double>(local - latest_.local));
  }

  bool observed_ = false;
  Observation latest_;
  Observation anchor_;  // drift is measured from here
  Observation next_anchor_;
  double drift_ = 0;
};

}  // namespace fabmark

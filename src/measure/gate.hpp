#pragma once

#include <optional>

#include "comm/channel.hpp"
#include "measure/clock.hpp"
#include "measure/token_bucket.hpp"

namespace fabmark {

// Starts the ranks of a team together. They agree on a moment just ahead and spin until their synchronised
// clocks reach it. Spinning needs a core each, so ranks that share cores leave a barrier instead.
class Gate {
 public:
  struct Timing {
    // From the last rank's arrival to the start; long enough for the news to spread.
    Nanoseconds lead = 0;
    // From a start until the engine speaks again, so that it does not delay slower ranks.
    Nanoseconds hush = 0;
    // Leave the library's barrier on this communicator instead, as the peers do.
    std::optional<MPI_Comm> barrier;
    // Wait for no common moment: only for the ranks `among`, if any, and then for `pause`.
    bool runs_free = false;
    const Channel* among = nullptr;
    Nanoseconds pause = 0;
    // Empty this bucket instead, and start at once, before it refills. `is_source` is whether this rank
    // sends.
    std::optional<TokenBucket> token_bucket;
    bool is_source = false;
  };

  explicit Gate(const Channel& channel) : channel_(&channel) {}

  bool uses_clock() const { return channel_->waiting() == Waiting::spin; }
  const SharedClock& clock() const { return clock_; }
  void set_timing(Timing timing) { timing_ = timing; }

  // Every rank of the team calls these together.
  void synchronise_clocks();
  // Returns this rank's time of starting.
  Nanoseconds open() {
    const Nanoseconds start = agree_on_start();
    Nanoseconds time = now();
    while (time < start) time = now();
    return time;
  }

  void keep_quiet() const;

 private:
  Nanoseconds agree_on_start();

  const Channel* channel_;
  SharedClock clock_;
  Timing timing_;
  Nanoseconds quiet_until_ = 0;
};

// How long the ranks take to agree on anything. All call it together, and get the same answer.
Nanoseconds agreement_time(const Channel& channel);

}  // namespace fabmark

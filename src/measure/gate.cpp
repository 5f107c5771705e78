#include "measure/gate.hpp"

#include <limits>
#include <thread>

#include "stats/quantiles.hpp"

namespace fabmark {
namespace {

constexpr int kClockExchanges = 8;

}  // namespace

void Gate::synchronise_clocks() {
  Nanoseconds parent_time = 0;
  const std::span message(&parent_time, 1);
  if (!channel_->leads()) {
    Nanoseconds quickest = std::numeric_limits<Nanoseconds>::max();
    Nanoseconds midpoint = 0;
    Nanoseconds answer = 0;
    bool same_clock = true;
    for (int i = 0; i < kClockExchanges; ++i) {
      const Nanoseconds asked = now();
      channel_->send(message, channel_->parent());
      channel_->receive(message, channel_->parent());
      const Nanoseconds answered = now();
      same_clock = same_clock && asked <= parent_time && parent_time <= answered;
      if (answered - asked < quickest) {
        quickest = answered - asked;
        midpoint = asked + quickest / 2;
        answer = parent_time;
      }
    }
    SharedClock parent_clock;
    channel_->receive(std::span(&parent_clock, 1), channel_->parent());
    // Monotonic clocks count from boot, so two that agree within a round trip are one clock, with no error at
    // all.
    if (same_clock) {
      clock_ = parent_clock;
    } else {
      clock_.observe(midpoint, parent_clock.from_local(answer));
    }
  }
  for (const int child : channel_->children()) {
    for (int i = 0; i < kClockExchanges; ++i) {
      channel_->receive(message, child);
      parent_time = now();
      channel_->send(message, child);
    }
    channel_->send(std::span(&clock_, 1), child);
  }
}

void Gate::keep_quiet() const {
  while (now() < quiet_until_) {
  }
}

Nanoseconds Gate::agree_on_start() {
  if (timing_.runs_free) {
    if (timing_.among != nullptr) timing_.among->largest(0);
    const Nanoseconds start = now() + timing_.pause;
    while (!uses_clock() && now() < start) std::this_thread::yield();
    return start;
  }
  if (timing_.token_bucket) {
    drain_token_bucket(*channel_, *timing_.token_bucket, timing_.is_source);
    return 0;
  }
  if (timing_.barrier) {
    MPI_Barrier(*timing_.barrier);
    return 0;
  }
  keep_quiet();
  const Nanoseconds last_arrival = channel_->largest(clock_.from_local(now()));
  if (!uses_clock()) return 0;
  const Nanoseconds start = clock_.to_local(last_arrival + timing_.lead);
  quiet_until_ = start + timing_.hush;
  return start;
}

Nanoseconds agreement_time(const Channel& channel) {
  std::vector<double> times(15);
  for (double& time : times) {
    const Nanoseconds start = now();
    channel.largest(0);
    channel.largest(0);
    time = static_cast<double>(now() - start) / 2;
  }
  return channel.largest(static_cast<Nanoseconds>(median(times)));
}

}  // namespace fabmark

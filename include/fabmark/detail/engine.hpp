#pragma once

// A part of endpoint.hpp, which includes it.
// Progress for all operations, and when to sleep.
namespace fabmark::coro {

template <class Transport>
Clock::duration Endpoint<Transport>::step() {
  if (closed_) return resume_ready() ? Clock::duration::zero() : Clock::duration(std::chrono::seconds(1));
  if (std::exchange(may_have_slept_, false) && transport_.was_woken()) {
    // The message may be slower than the news of it.
    idle_since_ = Clock::now();
    awake_until_ = idle_since_ + kWakefulness;
  }
  find_ended();
  const bool resumed = resume_ready();
  idle_steps_ = resumed ? 0 : std::min(idle_steps_, kIdleStepsBeforeYield) + 1;
  return resumed || progress_ == Progress::poll ? Clock::duration::zero() : time_to_sleep();
}

template <class Transport>
void Endpoint<Transport>::find_ended() {
  // The operation that was awaited last is most often the next to end. Asking for it alone keeps its cost
  // apart from the number of others.
  if (!parked_.empty() && ready_.empty() && progress_ != Progress::event &&
      idle_steps_ <= kIdleStepsBeforeYield) {
    Operation& latest = *parked_.back();
    for (int tests = 0; tests < kTestsBeforeParking && latest.state_ != State::pausing; ++tests) {
      if (test(latest)) break;
    }
    // The others get their turn once the streak is long.
    if (latest.state_ == State::ended && ++streak_ < kLongestStreak) return;
  }
  streak_ = 0;
  if (probing_ > 0) probe_for_all();
  transport_.test_some(parked_requests_, [&](std::size_t slot, auto&& fill) {
    fill(parked_[slot]->state_ == State::sending, parked_[slot]->outcome_);
    just_ended_.push_back(parked_[slot]);
  });
  for (Operation* operation : just_ended_) end(*operation);
  just_ended_.clear();
  serve_releases();
  if (next_deadline_ != Clock::time_point::max() && Clock::now() >= next_deadline_) expire();
}

template <class Transport>
void Endpoint<Transport>::expire() {
  const Clock::time_point now = Clock::now();
  next_deadline_ = Clock::time_point::max();
  for (Operation* operation : std::vector(parked_)) {
    if (operation->deadline_ > now) {
      next_deadline_ = std::min(next_deadline_, operation->deadline_);
    } else if (operation->state_ == State::pausing) {
      end(*operation);
    } else if (operation->state_ == State::sending) {
      operation->deadline_ = Clock::time_point::max();
      unpark(*operation);
      ready_.push_back(operation);
    } else {
      cancel(*operation, Failure::timed_out);
    }
  }
}

template <class Transport>
bool Endpoint<Transport>::resume_ready() {
  const bool any = !ready_.empty();
  for (std::size_t left = ready_.size(); left > 0 && !ready_.empty(); --left) {
    const std::coroutine_handle<> waiter = std::exchange(ready_.front()->waiter_, {});
    ready_.pop_front();
    waiter.resume();
  }
  return any;
}

template <class Transport>
Clock::duration Endpoint<Transport>::time_to_sleep() {
  using namespace std::chrono_literals;
  constexpr std::size_t kLargeBytes = 4096;
  bool is_moving_data = false;
  bool expects_large = false;
  for (Operation* next = first_; next != nullptr;) {
    Operation& one = *std::exchange(next, next->later_);
    const bool is_send = one.state_ == State::sending;
    expects_large |= !is_send && one.outcome_.envelope.bytes >= kLargeBytes;
    if (!(is_send || one.is_matched_) || test(one)) continue;
    is_moving_data = true;
    // An unfinished send needs work on both sides, and only this one knows of it.
    if (is_send) transport_.keep_awake(one.outcome_.envelope.peer);
  }
  const Clock::time_point now = Clock::now();
  if (std::exchange(worked_, false)) {
    idle_since_ = now;
    awake_until_ = progress_ == Progress::adaptive ? now + kWakefulness : now;
  }
  if (is_moving_data || !ready_.empty() || now < awake_until_) return {};
  if (!transport_.prepare_to_sleep()) {
    idle_since_ = now;
    if (progress_ == Progress::adaptive || expects_large) awake_until_ = now + kWakefulness;
    return {};
  }
  // Nothing depends on being woken: naps are short after work, and never long.
  may_have_slept_ = true;
  const Clock::duration nap = std::clamp<Clock::duration>((now - idle_since_) / 8, 200us, 100ms);
  return std::clamp(next_deadline_ - now, Clock::duration::zero(), nap);
}

}  // namespace fabmark::coro

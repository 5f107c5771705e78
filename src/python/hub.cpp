#include "python/hub.hpp"

#include <algorithm>

namespace fabmark::python {
namespace {

// A turn of the event loop costs several microseconds, so an answer that is about to come is waited for in
// place.
constexpr std::chrono::microseconds kLongestSpin{250};
constexpr int kTestsBetweenLooks = 48;
constexpr int kIdleStepsBeforeYield = 16;

}  // namespace

void Hub::wait_for_lock() {
  ++wanted_by_;
  Gil::lend_anyway_during([&] { mutex_.lock(); });
  --wanted_by_;
}

Hub::Stepped Hub::step() {
  std::vector<std::unique_ptr<Awaited>> finished;
  const Hold hold(*this);
  Clock::duration nap{};
  auto unfinished = orphans_.begin();
  Gil::lend_during([&] {
    nap = drive();
    idle_steps_ = ended_.empty() ? std::min(idle_steps_, kIdleStepsBeforeYield) + 1 : 0;
    if (idle_steps_ > kIdleStepsBeforeYield && nap == Clock::duration::zero()) sched_yield();
    unfinished = std::ranges::partition(orphans_, [](auto& one) { return one->test(); }).begin();
  });
  finished.assign(std::make_move_iterator(orphans_.begin()), std::make_move_iterator(unfinished));
  orphans_.erase(orphans_.begin(), unfinished);
  if (has_chores()) {
    do_chores();
    nap = {};
  }

  Stepped stepped{.nap_s = std::chrono::duration<double>(nap).count()};
  for (Awaited* awaited : ended_) stepped.futures.push_back(std::move(awaited->future));
  if (!ended_.empty()) answers_come_soon_ = Clock::now() - parked_at_ < kLongestSpin;
  parked_ -= static_cast<int>(ended_.size());
  ended_.clear();
  stepped.is_awaited = parked_ > 0;
  dozes_ = stepped.is_awaited && stepped.nap_s > 0;
  return stepped;
}

bool Hub::spin(Awaited& awaited, Clock::time_point until) {
  do {
    for (int tests = 0; tests < kTestsBetweenLooks; ++tests) {
      if (awaited.test()) return true;
      if (has_chores() || !answers_come_soon_) return false;
    }
  } while (ended_.empty() && wanted_by_ == 0 && Clock::now() < until);
  return false;
}

bool Hub::finish_soon(Awaited& awaited) {
  const Hold hold(*this);
  rouse();
  // Getting the GIL back from a busy thread takes milliseconds, so the first microseconds keep it.
  bool has_ended = !awaited.is_heavy() && spin(awaited, {});
  if (has_ended) return true;
  const Clock::time_point until = Clock::now() + kLongestSpin;
  for (bool goes_on = true; goes_on;) {
    Gil::lend_during([&] { has_ended = spin(awaited, until); });
    goes_on = has_chores() && !has_ended;
    if (has_chores()) do_chores();
  }
  if (!has_ended) answers_come_soon_ = false;
  if (!ended_.empty()) wake();
  return has_ended;
}

void Hub::rouse() {
  if (std::exchange(dozes_, false)) wake();
}

nb::object Hub::park(Awaited& awaited) {
  const nb::object loop = wake_();
  if (loop.is_none()) throw std::runtime_error("an operation can only be awaited in an asyncio event loop");
  nb::object future = loop.attr("create_future")();
  const Hold hold(*this);
  awaited.future = future;
  ++parked_;
  parked_at_ = Clock::now();
  Gil::lend_during([&] { awaited.watch(); });
  return future;
}

void Hub::forget_future(Awaited& awaited) {
  if (!awaited.future) return;
  const nb::object future = std::move(awaited.future);
  --parked_;
  std::erase(ended_, &awaited);
}

void Hub::drop(std::unique_ptr<Awaited> awaited) {
  bool is_over = false;
  {
    const Hold hold(*this);
    Gil::lend_during([&] { is_over = awaited->call_off(); });
    forget_future(*awaited);
    if (!is_over) orphans_.push_back(std::move(awaited));
  }
  // Another receive may have got its message.
  if (!is_over || parked_ > 0) wake();
}

void Hub::close() {
  {
    const Hold hold(*this);
    Gil::lend_during([&] { shut_down(); });
  }
  wake();
}

void Hub::say_goodbye() {
  const std::scoped_lock lock(mutex_);
  tell_of_leaving();
}

void Hub::close_for_good() {
  const std::scoped_lock lock(mutex_);
  shut_down();
}

}  // namespace fabmark::python

#pragma once

// A part of endpoint.hpp, which includes it.
// The life of an operation, from its start to its end.
namespace fabmark::coro {

template <class Transport>
inline bool Endpoint<Transport>::admit(Operation& operation) {
  const auto [peer, tag, bytes] = operation.outcome_.envelope;
  const int least_peer = operation.state_ == State::sending ? 0 : kAnySource;
  if (closed_ || peer < least_peer || peer >= size() || tag < 0 || tag > largest_tag()) [[unlikely]] {
    operation.outcome_.failure = closed_ ? Failure::closed : Failure::bad_request;
    operation.state_ = State::ended;
    return false;
  }
  operation.earlier_ = std::exchange(last_, &operation);
  (operation.earlier_ != nullptr ? operation.earlier_->later_ : first_) = &operation;
  return true;
}

template <class Transport>
inline void Endpoint<Transport>::start_send(Operation& operation, const void* from) {
  if (!admit(operation)) return;
  const auto [to, tag, bytes] = operation.outcome_.envelope;
  if (transport_.send(from, bytes, to, tag, operation.request_, operation.outcome_)) end(operation);
}

template <class Transport>
inline void Endpoint<Transport>::start_receive(Operation& operation) {
  if (!admit(operation)) return;
  const auto [from, tag, capacity] = operation.outcome_.envelope;
  // A posted receive would overtake an earlier one that probes.
  if (operation.make_room_ != nullptr || !transport_.can_post(operation.into_, capacity) ||
      probing_like(operation) > 0) {
    operation.state_ = State::probing;
    count_probing(operation, 1);
  }
  if ((!kept_.empty() && receive_kept(operation)) || operation.state_ == State::probing) return;
  if (transport_.receive(operation.into_, capacity, from, tag, operation.request_, operation.outcome_))
    end(operation);
}

template <class Transport>
inline bool Endpoint<Transport>::test(Operation& operation) {
  while (operation.state_ == State::probing && probe_for(operation)) {
    // Before any progress, which could queue this rank's own data ahead of the answers to these messages.
    if (operation.is_matched_) probe_behind(operation);
  }
  const bool is_posted = operation.state_ == State::sending || operation.state_ == State::receiving;
  if (is_posted ? transport_.test(operation.request_, operation.state_ == State::sending, operation.outcome_)
                : operation.state_ == State::pausing && Clock::now() >= operation.deadline_) {
    end(operation);
  }
  return operation.state_ == State::ended;
}

// The peer may be waiting for a receive that probes, before it lets `operation` end.
template <class Transport>
inline bool Endpoint<Transport>::test_and_probe(Operation& operation) {
  if (test(operation)) return true;
  if (operation.is_matched_) probe_behind(operation);
  if (probing_ > 0 && ++tests_in_vain_ > 4 * probing_) probe_for_all();
  return operation.state_ == State::ended;
}

template <class Transport>
inline bool Endpoint<Transport>::can_go_on(Operation& operation) {
  const bool may_spin = progress_ != Progress::event && ready_.empty() && operation.state_ != State::pausing;
  const int most_tests = must_yield_       ? kTestsWhenCrowded
                         : parked_.empty() ? kTestsWhenAlone
                                           : kTestsBeforeParking;
  for (int tests = may_spin ? most_tests : 1; operation.state_ != State::ended; --tests) {
    if (tests == 0) return false;
    if (!test_and_probe(operation) && must_yield_) std::this_thread::yield();
  }
  return ++streak_ < kLongestStreak || closed_;
}

template <class Transport>
void Endpoint<Transport>::park(Operation& operation, std::coroutine_handle<> waiter) {
  if (operation.waiter_) throw Error(Failure::bad_request, "two coroutines await one operation");
  if (operation.state_ == State::ended) {
    ready_.push_back(&operation);
  } else {
    parked_.push_back(&operation);
    parked_requests_.push_back(operation.request_);
    operation.slot_ = parked_.size() - 1;
    next_deadline_ = std::min(next_deadline_, operation.deadline_);
  }
  operation.waiter_ = waiter;
}

template <class Transport>
void Endpoint<Transport>::unpark(Operation& operation) {
  const std::size_t slot = operation.slot_;
  parked_[slot] = parked_.back();
  parked_[slot]->slot_ = slot;
  parked_requests_[slot] = parked_requests_.back();
  parked_.pop_back();
  parked_requests_.pop_back();
  operation.slot_ = Operation::kNotParked;
}

template <class Transport>
void Endpoint<Transport>::forget_waiter(Operation& operation) {
  if (operation.slot_ != Operation::kNotParked) unpark(operation);
  std::erase(ready_, &operation);
  operation.waiter_ = {};
}

template <class Transport>
inline void Endpoint<Transport>::end(Operation& operation) {
  Failure& failure = operation.outcome_.failure;
  if (operation.state_ == State::probing) count_probing(operation, -1);
  if (operation.state_ == State::sending && failure == Failure::none) ++sent_less_received_;
  if (operation.state_ == State::receiving && failure != Failure::cancelled) --sent_less_received_;
  if (failure == Failure::cancelled || operation.reason_ == Failure::no_memory) failure = operation.reason_;
  operation.state_ = State::ended;
  worked_ = true;
  tests_in_vain_ = 0;

  (operation.earlier_ != nullptr ? operation.earlier_->later_ : first_) = operation.later_;
  (operation.later_ != nullptr ? operation.later_->earlier_ : last_) = operation.earlier_;
  if (operation.slot_ == Operation::kNotParked) return;
  unpark(operation);
  ready_.push_back(&operation);
}

template <class Transport>
void Endpoint<Transport>::cancel(Operation& operation, Failure reason) {
  if (operation.state_ == State::sending || operation.reason_ != Failure::none) return;
  operation.reason_ = reason;
  worked_ = true;
  if (operation.state_ != State::receiving) {
    operation.outcome_.failure = Failure::cancelled;
    end(operation);
    return;
  }
  if (!operation.is_matched_) transport_.cancel(operation.request_, operation.outcome_);
  test(operation);
}

template <class Transport>
void Endpoint<Transport>::abandon(Operation& operation) {
  forget_waiter(operation);
  operation.cancel();
  if (operation.test()) return;
  const int peer = operation.outcome_.envelope.peer;
  if (operation.state_ == State::sending) {
    // The message may be waiting for a receive that never comes, so the peer is asked to take it in.
    typename Transport::Request request = Transport::no_request();
    Outcome outcome;
    finish_now(transport_.send(nullptr, 0, peer, release_tag(), request, outcome), request, true, outcome);
    ++sent_less_received_;
  }
  while (!test(operation)) {
    if (operation.state_ == State::sending) transport_.keep_awake(peer);
    serve_releases();
    std::this_thread::yield();
  }
}

}  // namespace fabmark::coro

#pragma once

#include <coroutine>

#include "fabmark/doorbell.hpp"

namespace fabmark::coro {

template <class Transport>
class Endpoint;

// Storage that a message of unknown size can be received into, such as std::vector<std::byte> or std::string.
template <class T>
concept Resizable = sizeof(typename T::value_type) == 1 && requires(T& storage) {
  storage.resize(std::size_t{});
  { storage.data() } -> std::convertible_to<void*>;
};

// A send, a receive or a pause. It is under way from the moment it is made, and `co_await` gives its Envelope
// or throws Error. It cannot move; an Endpoint makes it. Its destructor returns only when the transport has
// let go of the buffer.
template <class Transport>
class [[nodiscard]] Operation {
 public:
  struct Send {
    const void* from;
    Envelope envelope;
  };
  struct Receive {
    void* into;
    Envelope envelope;
    // For a message of unknown size: makes room in `into`, and returns where.
    void* (*make_room)(void* storage, std::size_t bytes) = nullptr;
  };

  Operation(Endpoint<Transport>& endpoint, const Send& send)
      : endpoint_(endpoint), outcome_{send.envelope}, state_(State::sending) {
    endpoint.start_send(*this, send.from);
  }
  Operation(Endpoint<Transport>& endpoint, const Receive& receive)
      : endpoint_(endpoint),
        outcome_{receive.envelope},
        state_(State::receiving),
        into_(receive.into),
        make_room_(receive.make_room) {
    endpoint.start_receive(*this);
  }
  Operation(Endpoint<Transport>& endpoint, Clock::duration pause)
      : endpoint_(endpoint), state_(State::pausing), deadline_(Clock::now() + pause) {
    endpoint.admit(*this);
  }
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation() {
    if (state_ != State::ended || waiter_) endpoint_.abandon(*this);
  }

  // Ends a receive or a pause with Failure::cancelled, unless its message has already matched; so none is
  // lost. A send cannot be called back.
  void cancel() {
    if (state_ != State::ended) endpoint_.cancel(*this, Failure::cancelled);
  }

  // Cancels a receive even if its message has matched, which then goes to the next receive that fits.
  void take_back() { endpoint_.take_back(*this); }

  // Whether it has ended, without waiting.
  bool test() { return state_ == State::ended || endpoint_.test_and_probe(*this); }
  // Once it has ended: its Envelope, or its Error.
  Envelope result() const {
    if (outcome_.failure != Failure::none) outcome_.raise();
    return outcome_.envelope;
  }

  struct Awaiter {
    Operation& operation;

    bool await_ready() { return operation.await_ready(); }
    void await_suspend(std::coroutine_handle<> waiter) { operation.endpoint_.park(operation, waiter); }
    Envelope await_resume() const {
      if (operation.state_ != State::ended) Outcome{operation.outcome_.envelope, Failure::timed_out}.raise();
      return operation.result();
    }
    // The waiter may be destroyed while the operation lives on.
    ~Awaiter() {
      if (operation.waiter_) operation.endpoint_.forget_waiter(operation);
    }
  };
  Awaiter operator co_await() { return {*this}; }

  // Awaits it for at most `limit`, and then throws Failure::timed_out. A receive is then cancelled. A send
  // goes on, and can be awaited again.
  Awaiter within(Clock::duration limit) {
    deadline_ = std::min(deadline_, Clock::now() + limit);
    return {*this};
  }

 private:
  friend class Endpoint<Transport>;
  // A receive is either posted to the transport, or probes for its message and so learns the size first.
  enum class State : char { sending, receiving, probing, pausing, ended };
  static constexpr std::size_t kNotParked = SIZE_MAX;

  bool await_ready() {
    if (state_ == State::ended && outcome_.failure != Failure::none) return true;  // the endpoint may be gone
    return endpoint_.can_go_on(*this);
  }

  Endpoint<Transport>& endpoint_;
  Transport::Request request_ = Transport::no_request();
  Outcome outcome_;
  State state_;
  Failure reason_ = Failure::none;  // why it was told to stop
  bool is_matched_ = false;         // by a probe, so its message is on its way
  void* into_ = nullptr;
  void* (*make_room_)(void*, std::size_t) = nullptr;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::coroutine_handle<> waiter_;
  std::size_t slot_ = kNotParked;
  Operation* earlier_ = nullptr;  // among the unfinished ones
  Operation* later_ = nullptr;
};

}  // namespace fabmark::coro

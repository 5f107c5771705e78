#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <ranges>
#include <utility>

namespace fabmark::coro {

namespace detail {

template <class T>
struct Returned {
  std::optional<T> value;
  void return_value(T returned) { value = std::move(returned); }
  T take() { return std::move(value).value(); }
};

template <>
struct Returned<void> {
  void return_void() {}
  void take() {}
};

}  // namespace detail

// A coroutine. It begins when it is awaited or started. Destroying it ends the operations that it waits for.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Returned<T> {
    std::coroutine_handle<> waiter = std::noop_coroutine();
    std::exception_ptr error;

    struct Handover : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().waiter;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Handover final_suspend() noexcept { return {}; }
    void unhandled_exception() { error = std::current_exception(); }
  };

  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, {})), started_(other.started_) {}
  Task& operator=(Task other) noexcept {
    std::swap(frame_, other.frame_);
    std::swap(started_, other.started_);
    return *this;
  }
  ~Task() {
    if (frame_) frame_.destroy();
  }

  // Runs it until it first has to wait, so that it goes on beside the caller.
  void start() {
    if (!std::exchange(started_, true)) frame_.resume();
  }
  bool done() const { return frame_.done(); }
  // Once it is done: what it returned, or its exception.
  T result() {
    if (frame_.promise().error) std::rethrow_exception(frame_.promise().error);
    return frame_.promise().take();
  }

  auto operator co_await() {
    struct Awaiter {
      Task* task;

      bool await_ready() {
        task->start();
        return task->done();
      }
      void await_suspend(std::coroutine_handle<> waiter) { task->frame_.promise().waiter = waiter; }
      T await_resume() { return task->result(); }

      // A waiter that is destroyed first must not be resumed.
      ~Awaiter() { task->frame_.promise().waiter = std::noop_coroutine(); }
    };
    return Awaiter{this};
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
  bool started_ = false;
};

// Waits until all of a range of tasks or operations have ended, and then throws the first one's error, if
// any.
template <std::ranges::range Range>
Task<> when_all(Range& all) {
  if constexpr (requires { all.begin()->start(); }) {
    for (auto& one : all) one.start();
  }
  std::exception_ptr first_error;
  for (auto& one : all) {
    try {
      co_await one;
    } catch (...) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace fabmark::coro

#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "fabmark/endpoint.hpp"
#include "python/gil.hpp"

namespace fabmark::python {

using coro::Clock;
class Hub;

// What a Python task can wait for. All calls need the hub's lock; those that say so also need the GIL.
class Awaited {
 public:
  Awaited() = default;
  Awaited(const Awaited&) = delete;
  Awaited& operator=(const Awaited&) = delete;
  virtual ~Awaited() = default;  // with the GIL

  // Whether a look at it can copy for so long that other threads should run.
  virtual bool is_heavy() const = 0;
  virtual bool test() = 0;
  // Calls `Hub::announce` once it has ended.
  virtual void watch() = 0;
  // Nobody will ask for its result, and no message may be lost for that. False if it must still live to its
  // end.
  virtual bool call_off() = 0;
  virtual nb::object result() = 0;  // with the GIL, and without the lock

  nb::object future;  // while a task sleeps on it
};

// An endpoint as all of a process's threads and event loops share it.
class Hub {
 public:
  // The lock. It needs the GIL, and lends it while another thread has the lock.
  class Hold {
   public:
    explicit Hold(Hub& hub) : hub_(hub) {
      if (!hub.mutex_.try_lock()) hub.wait_for_lock();
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { hub_.mutex_.unlock(); }

   private:
    Hub& hub_;
  };

  struct Stepped {
    std::vector<nb::object> futures;  // to be resolved
    double nap_s;
    bool is_awaited;
  };

  // `wake` makes the running loop call `step` soon, and returns that loop, if there is one.
  explicit Hub(nb::object wake) : wake_(std::move(wake)) {}
  Hub(const Hub&) = delete;
  Hub& operator=(const Hub&) = delete;
  virtual ~Hub() = default;

  // These need the GIL, and take the lock.
  Stepped step();
  void close();
  // Whether `awaited` ends within a moment.
  bool finish_soon(Awaited& awaited);
  // Gives `awaited` a future, which a later step returns.
  nb::object park(Awaited& awaited);
  void forget_future(Awaited& awaited);
  void drop(std::unique_ptr<Awaited> awaited);

  void announce(Awaited& awaited) { ended_.push_back(&awaited); }
  // These come at MPI_Finalize, perhaps after Python has ended. The second is collective, so other ranks may
  // need the first of every hub in order to get there.
  void say_goodbye();
  void close_for_good();

  virtual int descriptor() const = 0;

 protected:
  virtual Clock::duration drive() = 0;
  virtual void tell_of_leaving() {}
  virtual void shut_down() = 0;
  // Work that needs the GIL.
  virtual bool has_chores() const { return false; }
  virtual void do_chores() {}
  // Loops that sleep know nothing of what was done beside them.
  void rouse();
  void wake() const {
    if (Py_IsInitialized() != 0) wake_();
  }

 private:
  void wait_for_lock();
  bool spin(Awaited& awaited, Clock::time_point until);

  nb::object wake_;
  std::recursive_mutex mutex_;
  std::atomic<int> wanted_by_ = 0;
  std::vector<Awaited*> ended_;
  std::vector<std::unique_ptr<Awaited>> orphans_;
  int parked_ = 0;
  int idle_steps_ = 0;
  bool dozes_ = false;
  bool answers_come_soon_ = true;
  Clock::time_point parked_at_;
};

}  // namespace fabmark::python

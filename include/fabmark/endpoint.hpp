#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <thread>

#include "fabmark/operation.hpp"
#include "fabmark/task.hpp"

namespace fabmark::coro {

// Returns when `descriptor` is readable or `limit` has passed.
void sleep_on(int descriptor, Clock::duration limit);

namespace detail {

// Calls `action` at the start of MPI_Finalize, after the actions that were registered before it.
void run_at_finalize(std::function<void()> action);

}  // namespace detail

// One rank's sends and receives, and the engine that drives them. It belongs to one thread at a time.
// docs/coroutines.md is its manual.
template <class Transport>
class Endpoint {
 public:
  using Operation = coro::Operation<Transport>;

  // Making and closing are collective over `comm`, of which it uses a private copy.
  explicit Endpoint(MPI_Comm comm, Progress progress = Progress::adaptive)
      : Endpoint(std::make_shared<Resources>(comm, progress), progress, true) {}
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  // Calls `close`. During stack unwinding it does not wait for the other ranks to close theirs.
  ~Endpoint();

  // Cancels receives and pauses, lets sends finish, and discards what nobody received.
  void close();

  int rank() const { return comm_.rank(); }
  int size() const { return comm_.size(); }
  int largest_tag() const { return transport_.largest_tag() - 2; }

  Operation send(const void* from, std::size_t bytes, int to, int tag) {
    return {*this, typename Operation::Send{from, {to, tag, bytes}}};
  }
  Operation receive(void* into, std::size_t capacity, int from, int tag) {
    return {*this, typename Operation::Receive{into, {from, tag, capacity}}};
  }
  // Resizes `storage` to the message.
  template <Resizable Storage>
  Operation receive(Storage& storage, int from, int tag) {
    return {*this, unsized(storage, from, tag)};
  }
  Operation pause(Clock::duration time) { return {*this, time}; }

  // The same receive, for an Operation that is made in place.
  template <Resizable Storage>
  static Operation::Receive unsized(Storage& storage, int from, int tag) {
    const auto make_room = [](void* erased, std::size_t bytes) -> void* {
      static_cast<Storage*>(erased)->resize(bytes);
      return static_cast<Storage*>(erased)->data();
    };
    return {&storage, {from, tag}, make_room};
  }

  // Drives all operations until `task` is done. Not for use inside a coroutine.
  template <class T>
  T run(Task<T> task) {
    task.start();
    run_until([&] { return task.done(); });
    return task.result();
  }

  void run_until(auto&& is_done) {
    while (!is_done()) {
      const Clock::duration nap = step();
      if (nap > Clock::duration::zero())
        sleep_on(descriptor(), nap);
      else if (idle_steps_ > kIdleStepsBeforeYield)
        std::this_thread::yield();
    }
  }

  // For another event loop: resumes what can go on, and never blocks. Call it again after the time that it
  // returns, when `descriptor` is readable, or after awaiting something new.
  Clock::duration step();
  int descriptor() const { return transport_.descriptor(); }
  // Whether an operation has ended since the last step, whose time then no longer holds.
  bool has_just_worked() const { return worked_ && !closed_; }

 private:
  friend Operation;
  using State = Operation::State;

  static constexpr int kTestsBeforeParking = 64;
  static constexpr int kTestsWhenAlone = 1024;
  static constexpr int kTestsWhenCrowded = 8;  // each may give a time slice away
  static constexpr int kLongestStreak = 256;   // of operations that end at once, before others get a turn
  static constexpr int kIdleStepsBeforeYield = 16;

  // The state that outlives the endpoint if its close is deferred.
  struct Resources {
    Resources(MPI_Comm parent, Progress progress) : comm(parent), transport(comm, progress) {}

    PrivateCommunicator comm;
    Transport transport;
    int unwinding_rank_count = 0;
    MPI_Request unwinding_count_request = MPI_REQUEST_NULL;
  };

  // Collective if `detect_oversubscription` is set.
  Endpoint(std::shared_ptr<Resources> resources, Progress progress, bool detect_oversubscription)
      : resources_(std::move(resources)),
        comm_(resources_->comm),
        transport_(resources_->transport),
        progress_(progress),
        must_yield_(detect_oversubscription && !Transport::kYieldsWhenCrowded && comm_.is_crowded()) {}

  // A message taken in before any receive wanted it, so that its sender could have its buffer back.
  struct Kept {
    Envelope envelope;
    std::vector<std::byte> bytes;
  };
  int release_tag() const { return largest_tag() + 1; }
  int local_copy_tag() const { return largest_tag() + 2; }

  // The life of an operation.
  bool admit(Operation& operation);
  void start_send(Operation& operation, const void* from);
  void start_receive(Operation& operation);
  bool test(Operation& operation);
  bool test_and_probe(Operation& operation);
  bool can_go_on(Operation& operation);
  void park(Operation& operation, std::coroutine_handle<> waiter);
  void unpark(Operation& operation);
  void forget_waiter(Operation& operation);
  void end(Operation& operation);
  void cancel(Operation& operation, Failure reason);
  void abandon(Operation& operation);

  // Messages that no posted receive matches.
  static bool accepts(const Operation& operation, const Envelope& envelope);
  void* room_for(Operation& operation, std::size_t bytes);
  int& probing_like(const Operation& operation) {
    return probing_by_tag_[operation.outcome_.envelope.tag % probing_by_tag_.size()];
  }
  void count_probing(const Operation& operation, int change);
  bool probe_for(const Operation& operation);
  void probe_behind(const Operation& operation);
  void probe_for_all();
  void copy(const void* from, void* into, std::size_t bytes);
  void take_back(Operation& operation);
  bool receive_kept(Operation& operation);
  void keep_unmatched(int from);
  void serve_releases();
  void finish_now(bool has_ended, Transport::Request& request, bool is_send, Outcome& outcome);

  // The engine.
  void find_ended();
  void expire();
  bool resume_ready();
  Clock::duration time_to_sleep();

  // Closing.
  void begin_close(bool is_unwinding);
  void drain_messages();
  void wait_for_unwinding_count();
  void defer_close();
  void finish_close();

  std::shared_ptr<Resources> resources_;
  PrivateCommunicator& comm_;
  Transport& transport_;
  Progress progress_;
  bool must_yield_;  // or spinning would keep the CPU from the rank that is waited for
  bool closed_ = false;
  int initial_exception_count_ = std::uncaught_exceptions();

  Operation* first_ = nullptr;  // the unfinished ones, in the order of their start
  Operation* last_ = nullptr;
  int probing_ = 0;
  int tests_in_vain_ = 0;                   // since the last work
  std::array<int, 1024> probing_by_tag_{};  // tags that share a place only lose time
  std::vector<Operation*> parked_;
  std::vector<typename Transport::Request> parked_requests_;
  std::vector<Operation*> just_ended_;
  std::deque<Operation*> ready_;
  std::list<Kept> kept_;
  std::int64_t sent_less_received_ = 0;

  int streak_ = 0;
  int idle_steps_ = 0;
  bool worked_ = true;
  bool may_have_slept_ = false;
  Clock::time_point next_deadline_ = Clock::time_point::max();
  Clock::time_point idle_since_;
  Clock::time_point awake_until_;
};

}  // namespace fabmark::coro

#include "fabmark/detail/closing.hpp"
#include "fabmark/detail/engine.hpp"
#include "fabmark/detail/operations.hpp"
#include "fabmark/detail/unmatched.hpp"

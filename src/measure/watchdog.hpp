#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "measure/failure_channel.hpp"
#include "measure/wake_up_call.hpp"
#include "model/error.hpp"
#include "model/point.hpp"

namespace fabmark {

// Ends the process when a run hangs, crashes or is told to stop, and has one rank report where the failure
// occurred. Its thread sleeps between polls, and makes no MPI call other than MPI_Abort. One per process.
class Watchdog {
 public:
  // Both are called on the watchdog's thread, while the main one may be stuck.
  struct Rescue {
    std::function<void()> save;                                // the run has stalled, and may be killed
    std::function<void(const FailureOrigin& failure)> report;  // the run is over
  };

  Watchdog(int rank, double timeout_s);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // Opens the side channel to the other ranks' watchdogs. Collective over `world`.
  void connect_ranks(const Channel& world, const Placement& placement);
  // Without one, the cause is only printed.
  void set_rescue(Rescue rescue);
  // Hydra leaves the ranks of other hosts running when one exits with a failure, unless it aborts the job.
  void abort_job_on_failure() { aborts_job_ = true; }

  // This rank is at work on `point`, as the given rank of its team.
  void beat(const Point* point, int team_rank);
  // The same for work that is no point. `place` reads like "in links from n1 to n2".
  void beat(std::string place, int team_rank);
  // This rank waits for others, however long they take.
  void rest() { resting_ = true; }
  // Measuring is over, and soon no other rank will be there to notice that this one is suspended. From now on
  // it is continued.
  void stay_awake();
  // The result is safe, and only MPI_Finalize remains. If that hangs, the process exits with `status`.
  void expect_exit(ExitStatus status);

  // Ends the run because of what happened to this rank, such as "got an error from MPI".
  [[noreturn]] void give_up(const std::string& event);

 private:
  void watch();
  void on_signal(int signal);
  void on_silence(double silent_s);
  void poll_channel();
  FailureEvent make_event(FailureEvent::Kind kind, std::string_view description) const;
  FailureEvent make_timeout_event() const;
  // Has the failure reported by one rank, unless the job's first failure has been reported already.
  void handle_failure(FailureEvent event);
  void add_diagnosis(FailureEvent& event);
  bool is_reported() const { return is_reported_ || (channel_ && channel_->is_reported()); }
  [[noreturn]] void fail() const;
  std::string whereabouts() const;

  int rank_;
  std::string host_{Seat::of_this_process().host()};
  double timeout_s_;
  std::atomic<const Point*> point_ = nullptr;
  mutable std::mutex place_mutex_;
  std::string place_ = "while setting up";
  std::atomic<int> team_rank_;
  std::atomic<std::uint64_t> beats_ = 0;
  std::atomic<bool> resting_ = false;
  std::atomic<int> exit_status_ = -1;
  std::atomic<bool> stays_awake_ = false;
  WakeUpCall wake_up_call_;
  bool saved_ = false;
  std::mutex failure_mutex_;  // for the next three members; a thread that ends the process keeps it locked
  std::unique_ptr<FailureChannel> channel_;
  bool is_reported_ = false;
  std::optional<std::chrono::steady_clock::time_point> exit_deadline_;
  std::atomic<int> channel_descriptor_ = -1;
  std::mutex rescue_mutex_;
  Rescue rescue_;
  std::atomic<bool> aborts_job_ = false;
  pthread_t main_thread_ = pthread_self();
  std::thread thread_;
};

}  // namespace fabmark

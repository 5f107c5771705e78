#pragma once

#include "benchmarks/one_sided/traffic.hpp"
#include "comm/handles.hpp"

namespace fabmark::rma {

// The synchronisation round one rank's one-sided calls.
class Epochs {
 public:
  Epochs(const Traffic& traffic, MPI_Win window, const Venue& venue);

  // Before and after a run of operations, outside the clock. All ranks call them. Before `enter` and after
  // `leave`, a rank may read and write its own window.
  void enter() const;
  void leave() const;

  // One timed operation. `issue` makes this rank's calls.
  void run(auto issue) const {
    if (sync_ == Sync::fence) {
      run_fenced(issue);
    } else if (sync_ == Sync::pscw) {
      run_exposed(issue);
    } else if (!targets_.empty()) {
      run_passive(issue);
    }
  }

 private:
  void run_passive(auto issue) const {
    if (sync_ == Sync::lock) {
      for (const int target : targets_) MPI_Win_lock(lock_type_, target, 0, window_);
      issue();
      for (const int target : targets_) MPI_Win_unlock(target, window_);
    } else if (sync_ == Sync::lock_all) {
      MPI_Win_lock_all(0, window_);
      issue();
      MPI_Win_unlock_all(window_);
    } else if (sync_ == Sync::flush) {
      issue();
      only_target_ ? MPI_Win_flush(*only_target_, window_) : MPI_Win_flush_all(window_);
    } else {
      issue();
      only_target_ ? MPI_Win_flush_local(*only_target_, window_) : MPI_Win_flush_local_all(window_);
    }
  }

  void run_fenced(auto issue) const {
    MPI_Win_fence(0, window_);
    if (!answers_) issue();
    MPI_Win_fence(0, window_);
    if (!takes_turns_) return;
    if (answers_) issue();
    MPI_Win_fence(0, window_);
  }

  void run_exposed(auto issue) const {
    const auto access = [&] {
      MPI_Win_start(target_group_.get(), 0, window_);
      issue();
      MPI_Win_complete(window_);
    };
    if (takes_turns_ && !answers_) access();
    if (is_target_) MPI_Win_post(origin_group_.get(), 0, window_);
    if (!takes_turns_ && !targets_.empty()) access();
    if (is_target_) MPI_Win_wait(window_);
    if (answers_) access();
  }

  bool holds_lock() const {
    return (sync_ == Sync::flush || sync_ == Sync::flush_local) && !targets_.empty();
  }
  void reconcile_own_window() const;

  using Group = Owned<MPI_Group, MPI_Group_free>;

  MPI_Win window_;
  const Channel& channel_;
  Sync sync_;
  bool is_active_;
  bool takes_turns_;
  bool answers_;
  bool is_target_;
  int lock_type_;
  std::vector<int> targets_;
  std::optional<int> only_target_;
  Group target_group_;
  Group origin_group_;
};

}  // namespace fabmark::rma

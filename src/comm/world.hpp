#pragma once

#include <functional>

#include "comm/channel.hpp"
#include "comm/handles.hpp"

namespace fabmark {

// How long the ranks spent in MPI_Init.
struct StartUp {
  double fastest_us;
  double slowest_us;
  double summed_us;
  int ranks;
};

// MPI, from MPI_Init until `finalize`.
class World {
 public:
  explicit World(bool thread_multiple);

  // Of this process's one World.
  static const StartUp& start_up();
  // Throws UsageError on all ranks unless all were given MPI_THREAD_MULTIPLE.
  void require_thread_multiple() const;

  int rank() const { return rank_; }
  int size() const { return size_; }

  Channel channel(std::vector<int> members, Waiting waiting) const {
    return {control_.get(), std::move(members), waiting};
  }
  Channel everyone(Waiting waiting = Waiting::yield) const;

  // Runs `step` on every rank. If it throws UsageError on any, the lowest such rank's error is thrown on all.
  void agree(const std::function<void()>& step) const;

  // Called in place of the library's own abort, with its message. It must not return.
  void on_error(std::function<void(const std::string&)> handler) const;

  void finalize();

 private:
  int rank_ = 0;
  int size_ = 0;
  Communicator control_;
};

// Call it between the ranks' last meeting and MPI_Finalize.
void pause_before_finalize();
void abort_job(int status);

}  // namespace fabmark

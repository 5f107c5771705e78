#pragma once

#include <chrono>
#include <functional>
#include <set>

#include "comm/channel.hpp"
#include "measure/failure_diagnosis.hpp"
#include "probe/placement.hpp"
#include "system/rank_socket.hpp"

namespace fabmark {

// A failure as the rank that noticed it describes it.
struct FailureEvent {
  enum class Kind : std::uint8_t { crash, stop_signal, error, timeout };

  Kind kind;
  FailureOrigin origin;
};

// A UDP side channel between the watchdogs of a job, which works while MPI is blocked or broken. It carries a
// failure to one reporting rank, which can query all others. After each rank's registration with rank 0 it is
// idle until a failure occurs. Not thread-safe.
class FailureChannel {
 public:
  using Duration = std::chrono::milliseconds;

  // Collective over `world`.
  FailureChannel(const Channel& world, const Placement& placement);

  int descriptor() const { return socket_.descriptor(); }

  // Sends this rank's registration, unless rank 0 has acknowledged it or the retries are used up.
  void register_with_root();
  // Handles the queued datagrams without blocking.
  void process_datagrams();

  // The first failure that another rank asked this one to report.
  const std::optional<FailureEvent>& get_forwarded_failure() const { return forwarded_failure_; }
  // From now on, other ranks must report their failures themselves.
  void reject_forwarded_failures() { accepts_failures_ = false; }
  // Whether any rank has announced that it reported the job's failure.
  bool is_reported() const { return is_reported_; }
  bool wait_until_reported(Duration timeout);

  // Asks rank 0, or else one of a few other low ranks, to report `event`. Returns whether the job's failure
  // has been reported; if not, the caller must report it.
  bool forward_failure(const FailureEvent& event);
  // Returns every rank's status, by rank, as soon as all have responded or `timeout` has passed.
  std::vector<RankStatus> query_ranks(Duration timeout);
  void announce_reported();

 private:
  struct Datagram;

  void send(Datagram datagram, int destination) const;
  void handle_datagram(const Datagram& datagram);
  // Processes datagrams, and calls `transmit` periodically, until `is_done` or `timeout`. Returns
  // `is_done()`.
  bool retry_until(const std::function<bool()>& is_done, Duration timeout,
                   const std::function<void()>& transmit);
  std::string get_lost_links() const;

  int rank_;
  RankSocket socket_;
  std::uint64_t job_token_;  // random; datagrams without it are ignored
  std::vector<RankSocket::Address> addresses_;
  std::vector<RankStatus> statuses_;
  std::set<int> reporter_ranks_;
  std::set<std::string> initial_links_;
  int registration_attempt_count_ = 0;
  bool is_registered_;
  bool accepts_failures_ = true;
  bool is_failure_accepted_ = false;
  bool is_reported_ = false;
  std::optional<FailureEvent> forwarded_failure_;
};

}  // namespace fabmark

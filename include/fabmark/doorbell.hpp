#pragma once

#include <netinet/in.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "fabmark/communicator.hpp"
#include "fabmark/message.hpp"

namespace fabmark::coro {

using Clock = std::chrono::steady_clock;

// How long an endpoint stays awake after it was woken, and in adaptive mode after any work.
inline constexpr std::chrono::microseconds kWakefulness{1000};

// Wakes a peer that sleeps, which MPI has no way to do: an empty UDP datagram. A lost one only costs time.
class Doorbell {
 public:
  // Collective. If all ranks are on one host, it listens on loopback alone.
  Doorbell(const PrivateCommunicator& comm, Progress progress);
  Doorbell(const Doorbell&) = delete;
  Doorbell& operator=(const Doorbell&) = delete;
  ~Doorbell();

  int descriptor() const { return socket_; }
  // Whether anybody rang since the last call.
  bool answer() const;

  void heard_from(int rank) { peers_[rank].heard = true; }
  // Call it after each send, and now and then with `again` while one is unfinished.
  void wake(int rank, bool again) {
    Peer& peer = peers_[rank];
    if (peer.progress == Progress::poll) return;
    const Clock::time_point now = Clock::now();
    const bool may_sleep = now > peer.awake_until || (peer.progress == Progress::event && !again);
    if (may_sleep) ring(peer);
    // A peer that answers is at work. Half of its wakefulness is left as a margin.
    if (may_sleep || peer.heard) peer.awake_until = now + kWakefulness / 2;
    peer.heard = false;
  }

 private:
  struct Peer {
    Progress progress;
    bool heard = false;
    Clock::time_point awake_until;
    std::string host;  // empty for this one
    in_port_t port;
    std::optional<sockaddr_in> address;  // looked up at the first ring
  };

  void ring(Peer& peer) const;

  int socket_;
  std::vector<Peer> peers_;
};

}  // namespace fabmark::coro

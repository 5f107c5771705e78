#pragma once

#include <chrono>
#include <optional>

#include "comm/world.hpp"

namespace fabmark {

using ProbeClock = std::chrono::steady_clock;

enum class SendKind { blocking, nonblocking };

// The probes' exchanges between rank 0, which calls them, and one peer, which serves until it is dismissed.
// Like the engine's own messages they go through PMPI.
class ProbePair {
 public:
  // Both ranks make it together. The peer naps until then.
  ProbePair(const World& world, int peer, Waiting waiting);

  const Channel& channel() const { return channel_; }

  void serve();
  void dismiss();

  void receive_stream(std::uint64_t bytes, int messages);

  // Whether the peer's send completes before the receive is posted; empty if `deadline` passed first. The
  // answer is no once the peer, still in its send, has answered a few messages and `patience` has passed.
  std::optional<bool> is_eager(SendKind kind, std::uint64_t bytes, ProbeClock::duration patience,
                               ProbeClock::time_point deadline);

  // Half the mean time of `trips` round trips.
  double latency_us(SendKind kind, std::uint64_t bytes, int trips);

 private:
  enum class Task { leave, stream, offer, echo };
  struct Order {
    Task task = Task::leave;
    SendKind kind = SendKind::nonblocking;
    std::uint64_t bytes = 0;
    int count = 0;
  };

  // Rank 0 gives it, and the peer gets it.
  Order agree_on(Order order);
  void offer(const Order& order);
  void ping_pong(const Order& order);
  void send(SendKind kind, std::uint64_t bytes, int tag);
  void receive(SendKind kind, std::uint64_t bytes, int tag);
  bool has_arrived(int tag) const;

  Channel channel_;
  int other_;  // in the world
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
};

}  // namespace fabmark

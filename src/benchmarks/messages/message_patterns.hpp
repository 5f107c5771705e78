#pragma once

#include <variant>

#include "benchmarks/benchmark.hpp"

// The point-to-point benchmarks, written once for every layer. A layer supplies a link with the calls of
// MpiLink.
namespace fabmark {

inline constexpr int kDataTag = 1;
inline constexpr int kAcknowledgeTag = 2;

namespace pattern {

// The first half of a team is paired with the second half; a ring runs through all of it.
struct Peers {
  explicit Peers(const Spec& spec)
      : starts(spec.rank < spec.ranks / 2),
        partner((spec.rank + spec.ranks / 2) % spec.ranks),
        left((spec.rank + spec.ranks - 1) % spec.ranks),
        right((spec.rank + 1) % spec.ranks),
        window(spec.window),
        bytes(spec.bytes) {}

  bool starts;
  int partner;
  int left;
  int right;
  int window;
  std::uint64_t bytes;
};

inline Region sent(const Spec& spec, int to, int position = 0) {
  return {Side::send, position * spec.bytes, spec.bytes, message_tile(spec.rank, to)};
}

inline Region received(const Spec& spec, int from, int position = 0) {
  return {Side::receive, position * spec.bytes, spec.bytes, message_tile(from, spec.rank)};
}

inline Flow both_ways(const Spec& spec, bool /*as_root*/) {
  const Peers peers(spec);
  return {{sent(spec, peers.partner)}, {received(spec, peers.partner)}};
}

inline double times_size(const Spec& spec, int messages) {
  return static_cast<double>(spec.bytes) * messages;
}

inline Accounting stream_of(const Spec& spec, int at_once) {
  return {.time_divisor = static_cast<double>(spec.window),
          .bytes = times_size(spec, at_once),
          .messages = at_once,
          .window = spec.window};
}

struct PingPong {
  static constexpr auto flow = both_ways;
  static Accounting accounting(const Spec& spec) {
    return {.time_divisor = 2, .bytes = times_size(spec, spec.ranks / 2)};
  }
  static void run(auto& link, const Peers& peers, Slots& slots) {
    if (peers.starts) {
      link.send(slots.send, peers.partner);
      link.receive(slots.receive, peers.partner);
    } else {
      link.receive(slots.receive, peers.partner);
      link.send(slots.send, peers.partner);
    }
    slots.advance();
  }
};

struct Stream {
  static Flow flow(const Spec& spec, bool /*as_root*/) {
    const Peers peers(spec);
    return peers.starts ? Flow{{sent(spec, peers.partner)}, {}} : Flow{{}, {received(spec, peers.partner)}};
  }
  static Accounting accounting(const Spec& spec) { return stream_of(spec, spec.ranks / 2); }
  static void run(auto& link, const Peers& peers, Slots& slots) {
    if (peers.starts) {
      for (int i = 0; i < peers.window; ++i, slots.advance()) link.post_send(slots.send, peers.partner);
      link.complete_posted();
      if constexpr (requires { link.acknowledge(0); })
        link.await_acknowledgement(peers.partner);
      else
        MPI_Recv(nullptr, 0, MPI_BYTE, peers.partner, kAcknowledgeTag, link.comm(), MPI_STATUS_IGNORE);
    } else {
      for (int i = 0; i < peers.window; ++i, slots.advance()) link.post_receive(slots.receive, peers.partner);
      link.complete_posted();
      if constexpr (requires { link.acknowledge(0); })
        link.acknowledge(peers.partner);
      else
        MPI_Send(nullptr, 0, MPI_BYTE, peers.partner, kAcknowledgeTag, link.comm());
    }
  }
};

struct TwoStreams {
  static constexpr auto flow = both_ways;
  static Accounting accounting(const Spec& spec) { return stream_of(spec, 2); }
  static void run(auto& link, const Peers& peers, Slots& slots) {
    Slots arriving = slots;
    for (int i = 0; i < peers.window; ++i, arriving.advance())
      link.post_receive(arriving.receive, peers.partner);
    for (int i = 0; i < peers.window; ++i, slots.advance()) link.post_send(slots.send, peers.partner);
    link.complete_posted();
  }
};

struct PingPing {
  static constexpr auto flow = both_ways;
  static Accounting accounting(const Spec& spec) { return {.bytes = times_size(spec, 1)}; }
  static void run(auto& link, const Peers& peers, Slots& slots) {
    link.post_send(slots.send, peers.partner);
    link.receive(slots.receive, peers.partner);
    link.complete_posted();
    slots.advance();
  }
};

struct Ring {
  static Flow flow(const Spec& spec, bool /*as_root*/) {
    const Peers peers(spec);
    return {{sent(spec, peers.right)}, {received(spec, peers.left)}};
  }
  static Accounting accounting(const Spec& spec) { return {.bytes = times_size(spec, 2)}; }
  static void run(auto& link, const Peers& peers, Slots& slots) {
    link.send_and_receive(slots.send, peers.right, slots.receive, peers.left);
    slots.advance();
  }
};

struct Exchange {
  static Flow flow(const Spec& spec, bool /*as_root*/) {
    const Peers peers(spec);
    return {{sent(spec, peers.left, 0), sent(spec, peers.right, 1)},
            {received(spec, peers.left, 0), received(spec, peers.right, 1)}};
  }
  static Accounting accounting(const Spec& spec) { return {.bytes = times_size(spec, 4)}; }
  static void run(auto& link, const Peers& peers, Slots& slots) {
    link.post_send(slots.send, peers.left);
    link.post_send(slots.send + peers.bytes, peers.right);
    // In the order of sending, so that a link with few slots cannot jam.
    link.receive(slots.receive + peers.bytes, peers.right);
    link.receive(slots.receive, peers.left);
    link.complete_posted();
    slots.advance();
  }
};

}  // namespace pattern

struct MessagePattern {
  std::variant<pattern::PingPong, pattern::Stream, pattern::TwoStreams, pattern::PingPing, pattern::Ring,
               pattern::Exchange>
      kind;
};

template <class Pattern, class Link>
class PointToPoint {
 public:
  PointToPoint(const Spec& spec, Venue& venue) : link_(spec, venue), peers_(spec) {}

  void run(Slots& slots) { Pattern::run(link_, peers_, slots); }

  static constexpr bool kWatchesTimings = requires(Link link) { link.end_timing(); };
  void aim(const Slots& /*slots*/, std::uint64_t /*number*/)
    requires kWatchesTimings
  {
    link_.begin_timing();
  }
  void rest()
    requires kWatchesTimings
  {
    link_.end_timing();
  }
  Counters counters() const
    requires kWatchesTimings
  {
    return link_.counters();
  }

 private:
  Link link_;
  pattern::Peers peers_;
};

template <class Link>
std::unique_ptr<Operation> over_link(const Benchmark& benchmark, const Spec& spec, Venue& venue) {
  return std::visit(
      [&]<class Pattern>(Pattern) { return make_timed<PointToPoint<Pattern, Link>>(spec, venue); },
      benchmark.pattern->kind);
}

}  // namespace fabmark

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "benchmarks/messages/mpi_link.hpp"
#include "benchmarks/plain_mpi.hpp"

// Patterns in which a rank has several partners, or changing ones.
namespace fabmark {
namespace {

// As in IMB-P2P, the time is for one of the `messages` that each rank sends in an operation.
Accounting each_rank_sends(const Spec& spec, std::size_t messages) {
  return {.time_divisor = static_cast<double>(messages),
          .bytes = pattern::times_size(spec, spec.ranks),
          .messages = spec.ranks};
}

template <int Dimensions>
class HaloExchange {
 public:
  // Below and above along each side of a periodic grid. A side of one rank has none.
  static std::vector<int> neighbours_of(const Spec& spec) {
    std::array<int, Dimensions> sides{};
    MPI_Dims_create(spec.ranks, Dimensions, sides.data());
    std::vector<int> neighbours;
    int stride = 1;
    for (const int side : sides) {
      if (side == 1) continue;
      const int place = spec.rank / stride % side;
      for (const int step : {side - 1, 1})
        neighbours.push_back(spec.rank + ((place + step) % side - place) * stride);
      stride *= side;
    }
    return neighbours;
  }

  static Accounting accounting(const Spec& spec) { return each_rank_sends(spec, neighbours_of(spec).size()); }

  static Flow flow(const Spec& spec, bool /*as_root*/) {
    Flow flow;
    for (const int neighbour : neighbours_of(spec)) {
      const auto position = static_cast<int>(flow.inputs.size());
      flow.inputs.push_back(pattern::sent(spec, neighbour, position));
      flow.outputs.push_back(pattern::received(spec, neighbour, position));
    }
    return flow;
  }

  HaloExchange(const Spec& spec, Venue& venue)
      : link_(with_room_for(spec, 2 * Dimensions), venue),
        neighbours_(neighbours_of(spec)),
        bytes_(spec.bytes) {}

  void run(Slots& slots) {
    for (std::size_t i = 0; i < neighbours_.size(); ++i)
      link_.post_receive(slots.receive + i * bytes_, neighbours_[i]);
    for (std::size_t i = 0; i < neighbours_.size(); ++i)
      link_.post_send(slots.send + i * bytes_, neighbours_[i]);
    link_.complete_posted();
    slots.advance();
  }

 private:
  MpiLink link_;
  std::vector<int> neighbours_;
  std::uint64_t bytes_;
};

// Rings through all ranks, drawn alike on every rank and in every launch. Each visit goes on where the last
// one stopped.
class RandomRings {
 public:
  struct Draw {
    int from;
    int to;
    bool to_comes_first;  // in one random order of all the ring's pairs, which keeps blocking calls from
                          // jamming
  };

  explicit RandomRings(Venue& venue) {
    int ranks = 0;
    int rank = 0;
    MPI_Comm_size(venue.comm, &ranks);
    MPI_Comm_rank(venue.comm, &rank);
    std::vector<int> ring(ranks);
    std::ranges::iota(ring, 0);
    std::vector<int> turns = ring;
    std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): all ranks must draw the same
    for (Draw& draw : draws_) {
      std::ranges::shuffle(ring, random);
      std::ranges::shuffle(turns, random);
      const auto at = std::ranges::find(ring, rank) - ring.begin();
      const auto before = (at + ranks - 1) % ranks;
      draw = {ring[before], ring[(at + 1) % ranks], turns[at] < turns[before]};
    }
  }

  const Draw& next() { return draws_[drawn_++ % draws_.size()]; }

 private:
  std::array<Draw, 256> draws_{};
  std::size_t drawn_ = 0;
};

enum class Pairing { one_way, both_ways, ring };

template <Pairing Kind>
class RandomPartners {
  static constexpr int kMessages = Kind == Pairing::both_ways ? 2 : 1;

 public:
  static Accounting accounting(const Spec& spec) { return each_rank_sends(spec, kMessages); }

  // Partners change while the buffers stay, so all ranks send the same.
  static Flow flow(const Spec& spec, bool /*as_root*/) {
    const Tile content = message_tile(kAnyRank, kAnyRank);
    Flow flow{{{Side::send, 0, spec.bytes, content}}, {}};
    for (int i = 0; i < kMessages; ++i)
      flow.outputs.push_back({Side::receive, i * spec.bytes, spec.bytes, content});
    return flow;
  }

  RandomPartners(const Spec& spec, Venue& venue)
      : link_(spec, venue), rings_(venue.kept<RandomRings>()), bytes_(spec.bytes) {}

  void run(Slots& slots) {
    const auto [from, to, to_comes_first] = rings_.next();
    if constexpr (Kind == Pairing::ring) {
      trade(slots.send, to, slots.receive, from);
    } else if constexpr (Kind == Pairing::both_ways) {
      const int first = to_comes_first ? to : from;
      const int second = to_comes_first ? from : to;
      trade(slots.send, first, slots.receive, first);
      trade(slots.send, second, slots.receive + bytes_, second);
    } else {
      if (to_comes_first) link_.send(slots.send, to);
      link_.receive(slots.receive, from);
      if (!to_comes_first) link_.send(slots.send, to);
    }
    slots.advance();
  }

 private:
  void trade(const std::byte* from, int to_peer, std::byte* into, int from_peer) {
    link_.post_receive(into, from_peer);
    link_.send(from, to_peer);
    link_.complete_posted();
  }

  MpiLink link_;
  RandomRings& rings_;
  std::uint64_t bytes_;
};

// Streams between the hubs, which are the ranks on the first host, and all other ranks, which are dealt out
// among them. So no stream stays within a host, unless there is only one; then rank 0 is the hub.
template <bool Inward>
class Fan {
 public:
  static Accounting accounting(const Spec& spec) {
    return pattern::stream_of(spec, spec.ranks - static_cast<int>(hubs_of(spec).size()));
  }

  static Flow flow(const Spec& spec, bool /*as_root*/) {
    std::vector<Region> regions;
    for (const int peer : peers_of(spec)) {
      const auto position = static_cast<int>(regions.size());
      regions.push_back(sends(spec) ? pattern::sent(spec, peer, position)
                                    : pattern::received(spec, peer, position));
    }
    return sends(spec) ? Flow{regions, {}} : Flow{{}, regions};
  }

  Fan(const Spec& spec, Venue& venue)
      : peers_(peers_of(spec)),
        link_(with_room_for(spec, spec.window * static_cast<int>(peers_.size())), venue),
        sends_(sends(spec)),
        window_(spec.window),
        bytes_(spec.bytes) {}

  void run(Slots& slots) {
    for (int i = 0; i < window_; ++i, slots.advance()) {
      for (std::size_t k = 0; k < peers_.size(); ++k) {
        sends_ ? link_.post_send(slots.send + k * bytes_, peers_[k])
               : link_.post_receive(slots.receive + k * bytes_, peers_[k]);
      }
    }
    link_.complete_posted();
    for (const int peer : peers_) {
      sends_ ? MPI_Recv(nullptr, 0, MPI_BYTE, peer, kAcknowledgeTag, link_.comm(), MPI_STATUS_IGNORE)
             : MPI_Send(nullptr, 0, MPI_BYTE, peer, kAcknowledgeTag, link_.comm());
    }
  }

 private:
  static std::span<const int> hubs_of(const Spec& spec) {
    const std::span<const int> local(*spec.on_first_host);
    return std::ssize(local) == spec.ranks ? local.first(1) : local;
  }

  static bool is_hub(const Spec& spec, int rank) { return std::ranges::binary_search(hubs_of(spec), rank); }
  static bool sends(const Spec& spec) { return is_hub(spec, spec.rank) != Inward; }

  static std::vector<int> peers_of(const Spec& spec) {
    const std::span<const int> hubs = hubs_of(spec);
    std::vector<int> peers;
    std::size_t dealt = 0;
    for (int rank = 0; rank < spec.ranks; ++rank) {
      if (is_hub(spec, rank)) continue;
      const int hub = hubs[dealt++ % hubs.size()];
      if (hub == spec.rank) peers.push_back(rank);
      if (rank == spec.rank) peers.push_back(hub);
    }
    return peers;
  }

  std::vector<int> peers_;
  MpiLink link_;
  bool sends_;
  int window_;
  std::uint64_t bytes_;
};

class ReplaceInRing {
 public:
  static Accounting accounting(const Spec& spec) { return each_rank_sends(spec, 1); }

  static Flow flow(const Spec& spec, bool /*as_root*/) {
    const pattern::Peers peers(spec);
    Region own = pattern::sent(spec, peers.right);
    own.side = Side::receive;
    return {{own}, {pattern::received(spec, peers.left)}};
  }

  ReplaceInRing(const Spec& spec, Venue& venue) : size_(spec), peers_(spec), comm_(venue.comm) {}

  void run(Slots& slots) const {
    MPI_Sendrecv_replace(slots.receive, size_.count, size_.type, peers_.right, kDataTag, peers_.left,
                         kDataTag, comm_, MPI_STATUS_IGNORE);
    slots.advance();
  }

 private:
  Count size_;
  pattern::Peers peers_;
  MPI_Comm comm_;
};

void adjust_replacing(Case& one, const Spec& spec) {
  needs_plain_mpi(one, spec);
  one.prepared_each_time = one.timed_singly = true;
  one.library_scratch = 1;
}

template <class Step>
constexpr Benchmark among_all(std::string_view name, std::string_view summary, unsigned traits = 0,
                              void (*adjust)(Case&, const Spec&) = needs_plain_mpi) {
  return {.name = name,
          .summary = summary,
          .grouping = Grouping::everyone,
          .traits = traits,
          .accounting = Step::accounting,
          .flow = Step::flow,
          .make_operation = make_timed<Step>,
          .adjust = adjust};
}

}  // namespace

std::span<const Benchmark> many_partner_benchmarks() {
  static constexpr std::array kBenchmarks{
      among_all<HaloExchange<2>>("stencil2d", "halo exchange on a periodic 2-D grid"),
      among_all<HaloExchange<3>>("stencil3d", "halo exchange on a periodic 3-D grid"),
      among_all<RandomPartners<Pairing::one_way>>("unirandom", "one message in each of many random pairs"),
      among_all<RandomPartners<Pairing::both_ways>>("birandom", "a message each way in many random pairs"),
      among_all<RandomPartners<Pairing::ring>>("corandom", "every rank sends to the next in a random ring"),
      among_all<ReplaceInRing>("sendrecv-replace", "a ring that receives into the send buffer", 0,
                               adjust_replacing),
      among_all<Fan<true>>("fan-in-bandwidth", "all other hosts stream to the first", kWindowed),
      among_all<Fan<false>>("fan-out-bandwidth", "the first host streams to all others", kWindowed),
  };
  return kBenchmarks;
}

}  // namespace fabmark

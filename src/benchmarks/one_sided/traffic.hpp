#pragma once

#include "benchmarks/benchmark.hpp"
#include "benchmarks/one_sided/updates.hpp"

// Who reaches into whose window, and where.
namespace fabmark::rma {

inline constexpr OwnAxis kSyncAxis{.name = "sync",
                                   .help = "How one-sided calls are completed",
                                   .values = "flush,flush-local,lock,lock-all,fence,pscw",
                                   .stores_default = true};

enum class Sync { flush, flush_local, lock, lock_all, fence, pscw };

enum class Call { put, get, accumulate, get_accumulate, fetch_and_op, compare_and_swap };

constexpr bool updates(Call call) { return call >= Call::accumulate; }
constexpr bool fetches(Call call) { return call >= Call::get_accumulate; }
constexpr bool is_atomic(Call call) { return call >= Call::fetch_and_op; }

// `there` is one way too, but there and back where the target takes part.
enum class Route {
  there,
  one_way,
  both_ways,
  one_to_all,
  all_to_all,
  neighbours,
  all_to_one,
  to_busy_target
};

// One rank's part. Every rank lays its buffers out alike, in blocks; a block goes to the same block of its
// peer.
class Traffic {
 public:
  struct Leg {
    int peer;
    std::uint64_t offset;  // of the block
  };

  Traffic(Call made, Route route, const Spec& spec);

  // Whether the target takes part in completing a call.
  bool is_active() const { return sync == Sync::fence || sync == Sync::pscw; }
  Side exposed_side() const { return call == Call::get ? Side::send : Side::receive; }
  // Where the fetched values go, on the send side.
  std::uint64_t results_offset() const;
  std::uint64_t extent(Side side) const;

  Flow flow() const;
  Tile content_after(std::uint64_t repeats, const Region& output) const;
  Accounting accounting(bool streams) const;

  Call call;
  Sync sync;
  bool takes_turns;  // the target answers with the same call, as in a ping-pong
  int rank;
  std::uint64_t bytes;
  int messages;  // in one block
  std::vector<Leg> outgoing;
  std::vector<Leg> incoming;

 private:
  std::uint64_t block_bytes() const { return messages * bytes; }

  Updates updates_;
  int blocks_ = 1;
  int counted_ = 1;  // the messages at once that the bandwidth counts
};

}  // namespace fabmark::rma

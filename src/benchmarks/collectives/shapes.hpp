#pragma once

#include "benchmarks/collectives/operands.hpp"
#include "benchmarks/collectives/overlap.hpp"

// Where each family of collectives takes its data from and leaves it, and how its bandwidth is counted.
namespace fabmark::shape {

std::vector<Region> block_regions(Side side, const Blocks& blocks, auto content_of) {
  std::vector<Region> regions;
  regions.reserve(blocks.sizes.size());
  for (std::size_t block = 0; block < blocks.sizes.size(); ++block) {
    regions.push_back(
        {side, blocks.offsets[block], blocks.sizes[block], content_of(static_cast<int>(block))});
  }
  return regions;
}

// A shape has these, and replaces what differs.
struct Usual {
  static constexpr unsigned traits = 0;
  static constexpr InPlace in_place = InPlace::send;
  static constexpr std::array axes{&kOverlapAxis};
  static Blocks blocks(const Spec& spec) { return Blocks::each(spec); }
  // The size over the time; as the bus sees it too.
  static Accounting accounting(const Spec& spec);
};

// One block for each rank: all of them over the time, of which one stays at home.
struct PerRank : Usual {
  static Accounting accounting(const Spec& spec);
};

struct Barrier : Usual {
  static constexpr unsigned traits = kSizeless;
  static Flow flow(const Spec& /*spec*/, bool /*as_root*/) { return {}; }
};

struct Bcast : Usual {
  static constexpr unsigned traits = kRooted;
  static Flow flow(const Spec& spec, bool as_root);
};

struct Gather : PerRank {
  static constexpr unsigned traits = kRooted | kInPlace;
  static constexpr InPlace in_place = InPlace::send_at_root;
  static Flow flow(const Spec& spec, bool as_root);
};

struct Scatter : PerRank {
  static constexpr unsigned traits = kRooted | kInPlace;
  static constexpr InPlace in_place = InPlace::receive_at_root;
  static Flow flow(const Spec& spec, bool as_root);
};

struct Allgather : PerRank {
  static constexpr unsigned traits = kInPlace;
  static Flow flow(const Spec& spec, bool /*as_root*/) { return Gather::flow(spec, true); }
};

struct Alltoall : PerRank {
  static constexpr unsigned traits = kInPlace | kOverwrites;
  // Two ranks send each other the same amount, as the in-place form requires.
  static Blocks blocks(const Spec& spec) { return Blocks::each(spec, spec.rank); }
  static Flow flow(const Spec& spec, bool as_root);
};

struct Reducing : Usual {
  static constexpr unsigned traits = kReduces | kInPlace | kOverwrites;
};

struct Reduce : Reducing {
  static constexpr unsigned traits = Reducing::traits | kRooted;
  static constexpr InPlace in_place = InPlace::send_at_root;
  static Flow flow(const Spec& spec, bool as_root);
};

struct Allreduce : Reducing {
  static Flow flow(const Spec& spec, bool /*as_root*/) { return Reduce::flow(spec, true); }
  static Accounting accounting(const Spec& spec);
};

struct ReduceScatter : Reducing {
  static Blocks blocks(const Spec& spec) { return Blocks::shares(spec); }
  static Flow flow(const Spec& spec, bool as_root);
  static Accounting accounting(const Spec& spec);
};

struct Scan : Reducing {
  static Flow flow(const Spec& spec, bool as_root);
};

struct Exscan : Reducing {
  static Flow flow(const Spec& spec, bool as_root);
};

}  // namespace fabmark::shape

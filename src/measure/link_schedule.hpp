#pragma once

#include <cstdint>
#include <vector>

namespace fabmark {

// One direction between two hosts, by their positions.
struct Hop {
  int from;
  int to;
};

// Rounds in which no host is in two pairs, and no pair is in two rounds.
class LinkSchedule {
 public:
  // Each host meets at least `peers` others, or all. `seed` picks them where they are not all.
  LinkSchedule(int hosts, int peers, std::uint32_t seed);

  // All others on a small cluster; on a large one, as many as keep the result small.
  static int usual_peers(int hosts);

  int rounds() const { return rounds_; }
  std::vector<Hop> pairs_in(int round) const;

 private:
  std::vector<int> seats_;
  int rounds_;
};

}  // namespace fabmark

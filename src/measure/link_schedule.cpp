#include "measure/link_schedule.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace fabmark {

// With an odd number of hosts, one sits out each round, and none twice.
LinkSchedule::LinkSchedule(int hosts, int peers, std::uint32_t seed)
    : seats_(hosts), rounds_(std::min(peers, hosts - 1) + hosts % 2) {
  std::ranges::iota(seats_, 0);
  // Neighbours in the list share switches, so a sample in order would miss most of the fabric.
  if (peers < hosts - 1) std::shuffle(seats_.begin(), seats_.end(), std::mt19937(seed));
}

int LinkSchedule::usual_peers(int hosts) {
  constexpr int kUsualLinks = 4096;
  constexpr int kFewestPeers = 8;
  return std::min(hosts - 1, std::max(kFewestPeers, kUsualLinks / hosts));
}

// A round-robin tournament: seats on a circle of odd length pair off across the line through one of them,
// which gets the seat in the middle if there is one.
std::vector<Hop> LinkSchedule::pairs_in(int round) const {
  const int hosts = static_cast<int>(seats_.size());
  const int circle = hosts - 1 + hosts % 2;
  std::vector<Hop> pairs;
  if (circle < hosts) pairs.push_back({seats_[round], seats_[circle]});
  for (int step = 1; step <= circle / 2; ++step)
    pairs.push_back({seats_[(round + step) % circle], seats_[(round + circle - step) % circle]});
  return pairs;
}

}  // namespace fabmark

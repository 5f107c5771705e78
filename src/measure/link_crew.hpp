#pragma once

#include "comm/world.hpp"
#include "measure/link_schedule.hpp"
#include "measure/link_timing.hpp"
#include "measure/watchdog.hpp"
#include "probe/placement.hpp"

namespace fabmark {

// The first rank of each host, which times its links. Rank 0 calls `measure` and `dismiss`; every other rank
// calls `follow`.
class LinkCrew {
 public:
  // Every rank of the world makes it together.
  LinkCrew(const World& world, const Placement& placement, Watchdog& watchdog, LinkCaseMaker make_case,
           std::uint64_t stream_bytes);

  int hosts() const { return static_cast<int>(ranks_.size()); }
  std::uint64_t stream_bytes() const { return stream_bytes_; }
  // Whether the ranks at the ends of `hops` lack a core each, as on hosts that are containers on one machine.
  bool is_crowded(std::span<const Hop> hops) const;

  // Gets a hop's figure, or else what was wrong with its data.
  using Listener = std::function<void(Hop hop, std::optional<double> value, const std::string& error)>;
  // Times all `hops` at once. No host may be in two.
  void measure(LinkFigure figure, std::vector<Hop> hops, const Listener& listener);
  void dismiss();
  void follow();

 private:
  struct Turn {
    LinkFigure figure;
    std::vector<Hop> hops;  // none ends the work
  };

  Turn announce(Turn turn) const;
  void take_part(const Turn& turn, const Listener& listener);
  LinkReading time_own_end(LinkFigure figure, Hop hop);
  std::uint64_t bytes_of(LinkFigure figure) const;
  std::string describe_hop(LinkFigure figure, Hop hop) const;

  const World& world_;
  const Placement& placement_;
  Watchdog& watchdog_;
  LinkCaseMaker make_case_;
  std::uint64_t stream_bytes_;
  std::vector<int> ranks_;  // by host
  Communicator comm_;
  std::optional<Channel> channel_;  // empty on the other ranks
  Buffers buffers_{};
};

}  // namespace fabmark

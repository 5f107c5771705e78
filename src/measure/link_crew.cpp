#include "measure/link_crew.hpp"

#include <algorithm>
#include <set>

#include "measure/visit.hpp"

namespace fabmark {
namespace {

std::vector<int> first_rank_of_each_host(const Placement& placement) {
  std::vector<int> ranks;
  for (const std::vector<int>& residents : placement.hosts()) ranks.push_back(residents.front());
  return ranks;
}

}  // namespace

LinkCrew::LinkCrew(const World& world, const Placement& placement, Watchdog& watchdog,
                   LinkCaseMaker make_case, std::uint64_t stream_bytes)
    : world_(world),
      placement_(placement),
      watchdog_(watchdog),
      make_case_(make_case),
      stream_bytes_(stream_bytes),
      ranks_(first_rank_of_each_host(placement)),
      comm_(communicator_of(ranks_)) {
  world.agree([&] {
    if (!std::ranges::binary_search(ranks_, world.rank())) return;
    channel_ = world.channel(ranks_, Waiting::nap);
    // Either end of a stream needs as much, and a ping less.
    const Case largest = make_case({LinkFigure::bandwidth, stream_bytes, true, 0}, 1);
    buffers_[Memory::host] = allocate_buffer(Memory::host, memory_needs(largest)[Memory::host]);
  });
}

bool LinkCrew::is_crowded(std::span<const Hop> hops) const {
  std::vector<int> ranks;
  for (const Hop hop : hops) ranks.insert(ranks.end(), {ranks_[hop.from], ranks_[hop.to]});
  return !placement_.sharing_cores(ranks).empty();
}

void LinkCrew::measure(LinkFigure figure, std::vector<Hop> hops, const Listener& listener) {
  take_part(announce({figure, std::move(hops)}), listener);
}

void LinkCrew::dismiss() { announce({}); }

void LinkCrew::follow() {
  while (channel_) {
    const Turn turn = announce({});
    if (turn.hops.empty()) break;
    take_part(turn, {});
  }
  // The crew's ranks watch each other.
  if (!channel_) watchdog_.rest();
}

LinkCrew::Turn LinkCrew::announce(Turn turn) const {
  struct Heading {
    LinkFigure figure;
    std::size_t hops;
  };
  const Heading heading = channel_->broadcast_one(Heading{turn.figure, turn.hops.size()});
  turn.figure = heading.figure;
  turn.hops.resize(heading.hops);
  channel_->broadcast(std::span(turn.hops));
  return turn;
}

// Readings go up the tree one by one in the order of the hosts, each host's own before those below it. So
// when one is missing, rank 0 knows whose it is and has those before it, yet talks to only O(log hosts)
// others.
void LinkCrew::take_part(const Turn& turn, const Listener& listener) {
  const Channel& channel = *channel_;
  const int self = channel.rank();
  std::map<int, Hop> hop_of;
  for (const Hop hop : turn.hops) hop_of[hop.from] = hop_of[hop.to] = hop;

  const auto own = hop_of.find(self);
  watchdog_.beat("in " + describe_hop(turn.figure, own != hop_of.end() ? own->second : turn.hops.front()),
                 self);
  const LinkReading own_reading =
      own != hop_of.end() ? time_own_end(turn.figure, own->second) : LinkReading{};
  channel.broadcast_one(true);  // nothing is sent to a host that is still timing

  const int subtree_end = channel.leads() ? hosts() : self + (self & -self);
  std::set<int> with_wrong_data;
  for (auto at = hop_of.lower_bound(self); at != hop_of.lower_bound(subtree_end); ++at) {
    const auto [host, hop] = *at;
    LinkReading reading = own_reading;
    if (host != self) {
      if (channel.leads()) watchdog_.beat("in " + describe_hop(turn.figure, hop), self);
      const int above = host;
      const int child = *std::ranges::find_if(channel.children(), [&](int top) { return top <= above; });
      channel.receive(std::span(&reading, 1), child);
    }
    if (!channel.leads()) {
      channel.send(std::span(&reading, 1), channel.parent());
    } else if (reading.mismatch) {
      with_wrong_data.insert(hop.from);
      listener(hop, {}, describe(WrongData{ranks_[host], *reading.mismatch}, describe_hop(turn.figure, hop)));
    } else if (host == std::max(hop.from, hop.to) && !with_wrong_data.contains(hop.from)) {
      listener(hop, reading.value, "");
    }
  }
}

LinkReading LinkCrew::time_own_end(LinkFigure figure, Hop hop) {
  const bool starts = channel_->rank() == hop.from;
  const Channel pair = world_.channel({ranks_[hop.from], ranks_[hop.to]}, Waiting::yield);
  const int both = pair.size();
  Venue venue(comm_.get(), {pair, pair, 0, std::span(&both, 1)}, nullptr);
  return time_link(make_case_, {figure, bytes_of(figure), starts, starts ? hop.to : hop.from}, venue,
                   buffers_);
}

std::uint64_t LinkCrew::bytes_of(LinkFigure figure) const {
  return figure == LinkFigure::latency ? kLinkPingBytes : stream_bytes_;
}

std::string LinkCrew::describe_hop(LinkFigure figure, Hop hop) const {
  return fmt::format("{} from {} to {} at {}", kLinksName, placement_[ranks_[hop.from]].host(),
                     placement_[ranks_[hop.to]].host(), format_size(bytes_of(figure)));
}

}  // namespace fabmark

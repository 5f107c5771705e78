#include "probe/paths.hpp"

#include <algorithm>
#include <thread>

#include "model/path_words.hpp"
#include "model/units.hpp"
#include "probe/adapters.hpp"
#include "probe/eager_setting.hpp"
#include "probe/mappings.hpp"
#include "probe/protocols.hpp"
#include "probe/transport.hpp"

namespace fabmark {
namespace {

constexpr const char* kSysfs = "/sys";
constexpr std::uint64_t kMessageBytes = kKiB;
constexpr int kMessages = 32;
constexpr std::chrono::milliseconds kTransportTime{10};  // for looking again at one path
constexpr std::chrono::milliseconds kProtocolTime{85};   // for all paths

// Both ranks call it, and rank 0 gets the answer.
bool map_one_segment(const Channel& channel) {
  const std::vector<std::size_t> mine = shared_segments();
  std::vector<std::size_t> theirs = mine;
  theirs.resize(channel.largest(channel.leads() ? 0 : std::ssize(mine)));
  channel.reduce(std::span(theirs), [](std::size_t& into, std::size_t other) { into = other; });
  return std::ranges::find_first_of(mine, theirs) != mine.end();
}

Path watch_stream(ProbePair& pair, Sighting seen) {
  const auto start = ProbeClock::now();
  const Traffic before = Traffic::so_far(kSysfs);
  pair.receive_stream(kMessageBytes, kMessages);
  const Traffic after = Traffic::so_far(kSysfs);
  seen.payload = kMessages * kMessageBytes;
  seen.during = after.since(before);
  if (needs_idle_count(seen)) {
    std::this_thread::sleep_for(ProbeClock::now() - start);
    seen.idle = Traffic::so_far(kSysfs).since(after);
  }
  return identify_transport(seen, kSysfs);
}

// Other processes' traffic can spoil one look.
Path find_transport(ProbePair& pair, const Sighting& known) {
  constexpr int kMostLooks = 4;
  const auto deadline = ProbeClock::now() + kTransportTime;
  for (int look = 1;; ++look) {
    Path path = watch_stream(pair, known);
    if (path.transport != transport::kUnknown || look == kMostLooks || ProbeClock::now() > deadline)
      return path;
  }
}

}  // namespace

PathProbes::PathProbes(const World& world, const Placement& placement)
    : world_(world), placement_(placement) {
  const std::vector<int> ranks = Placement::first_ranks(placement.size());
  for (const bool across : {true, false}) {
    const auto peer =
        std::ranges::find_if(ranks, [&](int rank) { return rank != 0 && is_across_hosts(rank) == across; });
    if (peer != ranks.end()) peers_.push_back(*peer);
  }
}

std::vector<Path> PathProbes::find_transports() {
  for (const int peer : peers_) {
    if (!takes_part_with(peer)) continue;
    // Ranks that are not bound may not have found a core each yet.
    ProbePair pair(world_, peer, Waiting::yield);
    const Channel& channel = pair.channel();
    const Sighting known{
        .across_hosts = is_across_hosts(peer),
        .share_memory = placement_[peer].machine() == placement_[0].machine() && map_one_segment(channel),
        .peer_has_rdma = channel.largest(channel.leads() ? 0 : std::ssize(active_rdma_ports(kSysfs))) > 0};
    if (!channel.leads()) {
      pair.serve();
      continue;
    }
    paths_.push_back(find_transport(pair, known));
    paths_.back().peer = peer;
    pair.dismiss();
  }
  world_.everyone(Waiting::nap).broadcast_one(true);
  return paths_;
}

std::vector<Path> PathProbes::find_protocols() {
  const auto start = ProbeClock::now();
  // The neighbour is quick, and leaves the rest of the time to the network.
  for (std::size_t i = peers_.size(); i-- > 0;) {
    const int peer = peers_[i];
    if (!takes_part_with(peer)) continue;
    ProbePair pair(world_, peer, waiting_with(peer));
    if (world_.rank() != 0) {
      pair.serve();
      continue;
    }
    Path& path = paths_[i];
    probe_protocols(pair, !shares_core_with(peer), start + kProtocolTime / (i + 1), path);
    pair.dismiss();
    if (const std::string setting = eager_setting(path); !setting.empty())
      path.evidence[evidence::kEagerSetting] = setting;
  }
  return paths_;
}

}  // namespace fabmark

#include "benchmarks/planning/teams.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "benchmarks/planning/sweeps.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

using NoteTaker = std::function<void(const std::string&)>;

Lineup beyond_job(int ranks, int streams, int needed, const Placement& placement) {
  return {{{0}}, streams, fmt::format("needs {} ranks, and the job has {}", needed, placement.size()), ranks};
}

// A fifth of the ranks, as in GPCNeT, or one pair; the rest make the load.
Lineup victim_and_load(const Benchmark& benchmark, int ranks, const Placement& placement) {
  const int victims = benchmark.grouping == Grouping::one_pair ? 2 : std::max(2, ranks / 5);
  if (ranks < victims + 2)
    return {{{0}}, 1, fmt::format("needs {} ranks, two of them for the load", victims + 2), victims};
  const std::vector<int> all = spread_over_hosts(placement, 1, ranks).front();
  return {{{all.begin(), all.begin() + victims}, {all.begin() + victims, all.end()}}, 1, "", victims};
}

// Each stream has its share of the first ends, then the same share of the other ends.
std::vector<std::vector<int>> paired_streams(const Placement& placement, int streams, int pairs) {
  const std::vector<int> ends = placement.pairs(streams * pairs);
  std::vector<std::vector<int>> groups(streams);
  for (std::size_t i = 0; i < ends.size(); ++i) groups[i / pairs % streams].push_back(ends[i]);
  return groups;
}

std::vector<std::vector<int>> cut_from(const std::vector<int>& order, int streams, int ranks) {
  std::vector<std::vector<int>> groups;
  groups.reserve(streams);
  for (int group = 0; group < streams; ++group)
    groups.emplace_back(order.begin() + group * ranks, order.begin() + (group + 1) * ranks);
  return groups;
}

// Of one stream. By default the most streams fill the job, and fewer streams are of the same size.
std::vector<int> rank_counts_of(const Benchmark& benchmark, const Request& request, int job, int most_streams,
                                const NoteTaker& note) {
  if (benchmark.grouping == Grouping::alone) return {1};
  if (benchmark.grouping == Grouping::one_pair) return {2};
  std::vector<int> counts = or_default(request.ranks, std::max(2, job / most_streams));
  if (request.is_broadcast_study && request.ranks.empty()) {
    std::set<int> doubling{job, std::max(2, job / 2)};
    for (int count = 2; count < job; count *= 2) doubling.insert(count);
    counts.assign(doubling.begin(), doubling.end());
  }
  if (benchmark.grouping != Grouping::pairs) return counts;
  if (!request.pairs.empty()) counts.clear();
  for (const int pairs : request.pairs) counts.push_back(2 * pairs);
  for (int& count : counts) {
    if (count % 2 == 0) continue;
    note(fmt::format("{} ranks make {} for {}; the odd rank waits", count, counted(count / 2, "pair"),
                     benchmark.name));
    --count;
  }
  return counts;
}

void note_placement(const Lineup& lineup, bool is_paired, const Placement& placement, const NoteTaker& note) {
  const std::vector<int>& first = lineup.groups.front();
  if (is_paired && lineup.streams == 1 && first.size() == 2 && placement.size() > 2) {
    note(fmt::format("a single pair is rank 0 on {} and rank {} on {}; the other ranks wait",
                     placement[0].host(), first.back(), placement[first.back()].host()));
  }
  const auto host_of = [&](int rank) { return placement[rank].host(); };
  const auto is_elsewhere = [&](const std::vector<int>& group) {
    return !std::ranges::equal(group, first, {}, host_of, host_of);
  };
  if (std::ranges::any_of(lineup.groups, is_elsewhere)) {
    note(fmt::format("{} streams of {} do not all have the same hosts, which takes {} ranks on each",
                     lineup.streams, counted(lineup.ranks, "rank"), lineup.streams));
  }
}

}  // namespace

std::vector<std::vector<int>> spread_over_hosts(const Placement& placement, int streams, int ranks) {
  std::vector<std::deque<int>> hosts;
  for (const std::vector<int>& residents : placement.hosts())
    hosts.emplace_back(residents.begin(), residents.end());
  std::vector<std::vector<int>> groups(streams);
  std::size_t host = 0;
  for (int place = 0; place < ranks; ++place, ++host) {
    for (std::vector<int>& group : groups) {
      while (hosts[host % hosts.size()].empty()) ++host;
      group.push_back(hosts[host % hosts.size()].front());
      hosts[host % hosts.size()].pop_front();
    }
  }
  return groups;
}

std::vector<Lineup> lineups_of(const Benchmark& benchmark, const Request& request, const Placement& placement,
                               const NoteTaker& note) {
  std::vector<Lineup> lineups;
  if (benchmark.load != nullptr) {
    for (const int ranks : or_default(request.ranks, placement.size())) {
      const Lineup lineup = victim_and_load(benchmark, ranks, placement);
      for (const int streams : or_default(request.streams, 1)) {
        lineups.push_back(streams == 1
                              ? lineup
                              : Lineup{{{0}}, streams, "a victim under load has one stream", lineup.ranks});
      }
    }
    return lineups;
  }
  const bool is_paired = benchmark.grouping == Grouping::one_pair || benchmark.grouping == Grouping::pairs;
  std::vector<int> stream_counts = or_default(request.streams, 1);
  if (request.is_broadcast_study && (is_paired || request.streams.empty()))
    stream_counts = is_paired ? std::vector{1} : std::vector{1, 2};
  const int most_streams = std::ranges::max(stream_counts);
  for (const int ranks : rank_counts_of(benchmark, request, placement.size(), most_streams, note)) {
    for (const int streams : stream_counts) {
      if (ranks > placement.size() / streams) {
        if (!request.is_broadcast_study)
          lineups.push_back(beyond_job(ranks, streams, ranks * streams, placement));
        continue;
      }
      if (!request.rank_order.empty()) {
        lineups.push_back({cut_from(request.rank_order, streams, ranks), streams, "", ranks});
        continue;
      }
      const bool is_spread = most_streams > 1 || request.is_broadcast_study;
      lineups.push_back({is_paired   ? paired_streams(placement, streams, ranks / 2)
                         : is_spread ? spread_over_hosts(placement, streams, ranks)
                                     : std::vector(1, Placement::first_ranks(ranks)),
                         streams, "", ranks});
      note_placement(lineups.back(), is_paired, placement, note);
    }
  }
  return lineups;
}

}  // namespace fabmark

#include "analysis/link_ranking.hpp"

#include <algorithm>
#include <set>

namespace fabmark {

LinkRanking::LinkRanking(std::span<const Link> links, LinkFigure figure) : figure_(figure) {
  for (const Link& link : links) {
    if (figure_of(link, figure)) ranked_.push_back(&link);
  }
  std::ranges::stable_sort(ranked_, [&](const Link* a, const Link* b) {
    return figure == LinkFigure::latency ? value(*a) > value(*b) : value(*a) < value(*b);
  });
  while (slow_count_ < ranked_.size() && is_slow(*ranked_[slow_count_])) ++slow_count_;
}

std::vector<std::size_t> link_suspects(std::span<const Link> links) {
  constexpr int kMostAtOneEnd = 4;
  constexpr int kMostOfOneFigure = 128;
  std::set<std::size_t> suspects;
  for (const LinkFigure figure : kLinkFigures) {
    const LinkRanking ranking(links, figure);
    std::map<int, int> leaving;
    std::map<int, int> arriving;
    int chosen = 0;
    for (const Link* link : ranking.slow()) {
      if (leaving[link->from] == kMostAtOneEnd || arriving[link->to] == kMostAtOneEnd) continue;
      ++leaving[link->from];
      ++arriving[link->to];
      suspects.insert(link - links.data());
      if (++chosen == kMostOfOneFigure) break;
    }
  }
  return {suspects.begin(), suspects.end()};
}

std::vector<Measurement> link_summary(std::span<const Link> links, std::uint64_t stream_bytes) {
  std::vector<Measurement> points;
  for (const LinkFigure figure : {LinkFigure::latency, LinkFigure::bandwidth}) {
    const LinkRanking ranking(links, figure);
    if (ranking.all().empty()) continue;
    points.push_back(link_point(ranking.usual(), figure, stream_bytes, {{"link", "usual"}}));
    points.push_back(link_point(*ranking.all().front(), figure, stream_bytes, {{"link", "slowest"}}));
  }
  return points;
}

}  // namespace fabmark

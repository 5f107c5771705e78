#pragma once

#include "model/links.hpp"

// Which links are slow, beside the others of the same run.
namespace fabmark {

// How many times worse than usual a link must be to count as slow. A few more switches on the way cost
// little bandwidth but can double the latency; a port that has fallen back loses 40% or more.
constexpr double slow_from(LinkFigure figure) { return figure == LinkFigure::latency ? 4 : 1.5; }

// The links that have one figure, worst first. They must outlive it.
class LinkRanking {
 public:
  LinkRanking(std::span<const Link> links, LinkFigure figure);

  LinkFigure figure() const { return figure_; }
  const std::vector<const Link*>& all() const { return ranked_; }
  std::span<const Link* const> slow() const { return std::span(ranked_).first(slow_count_); }

  // The rest needs at least one link.
  // A quarter of the links are at least this good. The median would be slow itself where one host of three
  // is.
  const Link& usual() const { return *ranked_[ranked_.size() - 1 - (ranked_.size() - 1) / 4]; }
  double value(const Link& link) const { return figure_of(link, figure_).value_or(0); }
  double slowness(const Link& link) const { return times_worse(figure_, value(link), value(usual())); }
  bool is_slow(const Link& link) const {
    return figure_of(link, figure_) && slowness(link) >= slow_from(figure_);
  }
  std::string text(const Link& link) const { return format_figure(figure_, value(link)); }

 private:
  LinkFigure figure_;
  std::vector<const Link*> ranked_;
  std::size_t slow_count_ = 0;
};

// The positions of the slow links that are worth measuring alone: the worst few at each end, so that one bad
// host hides no other, and a bounded number however congested the fabric was.
std::vector<std::size_t> link_suspects(std::span<const Link> links);

// The usual and the slowest link as points, which can be compared between runs on any hosts.
std::vector<Measurement> link_summary(std::span<const Link> links, std::uint64_t stream_bytes);

}  // namespace fabmark

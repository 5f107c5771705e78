#pragma once

#include "analysis/link_ranking.hpp"

namespace fabmark {

// One figure of the links as a square: senders down, receivers across. Where the hosts are too many, a row
// and a column stand for several, and a tile shows its worst link, so that one bad link still shows.
class LinkGrid {
 public:
  enum class Shade { usual, slower, slow_together, slow };

  LinkGrid(const Result& result, LinkFigure figure, int most_side);

  const LinkRanking& ranking() const { return ranking_; }
  int side() const { return side_; }
  int hosts_per_tile() const { return hosts_per_tile_; }
  // Null where no link was measured.
  const Link* at(int row, int column) const { return tiles_[row * side_ + column]; }
  Shade shade(const Link& link) const;

  const std::string& host(int position) const { return hosts_[position].first; }
  // The first host of a row or column, and a plus if there are more.
  std::string label(int line) const {
    return host(line * hosts_per_tile_) + (hosts_per_tile_ > 1 ? "+" : "");
  }
  // "from n1 to n2"
  std::string route(const Link& link) const;
  // What the rows, columns and tiles are.
  std::string caption() const;
  std::string meaning(Shade shade) const;

 private:
  std::vector<std::pair<std::string, int>> hosts_;
  LinkRanking ranking_;
  int hosts_per_tile_;
  int side_;
  std::vector<const Link*> tiles_;
};

inline constexpr std::array kLinkShades{LinkGrid::Shade::usual, LinkGrid::Shade::slower,
                                        LinkGrid::Shade::slow_together, LinkGrid::Shade::slow};

}  // namespace fabmark

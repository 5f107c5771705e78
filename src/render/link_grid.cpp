#include "render/link_grid.hpp"

#include <fmt/format.h>

#include <cmath>

namespace fabmark {
namespace {

// Halfway to slow.
double slower_from(LinkFigure figure) { return std::sqrt(slow_from(figure)); }

}  // namespace

LinkGrid::LinkGrid(const Result& result, LinkFigure figure, int most_side)
    : hosts_(result.circumstances.hosts()),
      ranking_(result.links, figure),
      hosts_per_tile_((static_cast<int>(hosts_.size()) - 1) / most_side + 1),
      side_((static_cast<int>(hosts_.size()) - 1) / hosts_per_tile_ + 1),
      tiles_(static_cast<std::size_t>(side_) * side_) {
  for (const Link* link : ranking_.all()) {
    const Link*& tile = tiles_[link->from / hosts_per_tile_ * side_ + link->to / hosts_per_tile_];
    if (tile == nullptr || shade(*link) > shade(*tile)) tile = link;
  }
}

LinkGrid::Shade LinkGrid::shade(const Link& link) const {
  if (ranking_.is_slow(link)) return link.alone ? Shade::slow : Shade::slow_together;
  return ranking_.slowness(link) >= slower_from(ranking_.figure()) ? Shade::slower : Shade::usual;
}

std::string LinkGrid::route(const Link& link) const {
  return fmt::format("from {} to {}", host(link.from), host(link.to));
}

std::string LinkGrid::caption() const {
  const auto hosts = std::ssize(hosts_);
  const auto measured = std::ssize(ranking_.all());
  const auto possible = hosts * (hosts - 1);
  return fmt::format(
      "{} among {} hosts; rows send and columns receive.{}",
      measured < possible ? fmt::format("{} of the {} links", measured, possible) : counted(measured, "link"),
      hosts,
      hosts_per_tile_ == 1
          ? ""
          : fmt::format(" Each stands for {} hosts from the one named, and shows their worst link.",
                        hosts_per_tile_));
}

std::string LinkGrid::meaning(Shade shade) const {
  switch (shade) {
    case Shade::usual:
      return "usual, about " + ranking_.text(ranking_.usual());
    case Shade::slower:
      return fmt::format("over {:.2g}x worse", slower_from(ranking_.figure()));
    case Shade::slow_together:
      return "slow, not confirmed alone";
    default:
      return fmt::format("slow (over {:g}x worse)", slow_from(ranking_.figure()));
  }
}

}  // namespace fabmark

#include "analysis/compare/regions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "model/units.hpp"

namespace fabmark {
namespace {

std::string format_factor(double factor) {
  return fmt::format("{:.{}f}", factor, factor < 2 ? 2 : factor < 10 ? 1 : 0);
}

// "; unchanged from 256 KiB", where no other region follows.
std::string describe_rest(std::span<const Cell> larger) {
  const auto unsettled = std::ranges::find_if(std::views::reverse(larger),
                                              [](const Cell& cell) { return cell.verdict != Verdict::same; });
  if (unsettled == larger.rbegin() ||
      std::any_of(unsettled, larger.rend(), [](const Cell& cell) { return is_change(cell.verdict); })) {
    return "";
  }
  return "; unchanged from " + format_size(unsettled.base()->point.bytes);
}

}  // namespace

std::string describe_ratios(double least, double most) {
  const bool slower = most > 1;
  const std::string from = format_factor(slower ? least : 1 / most);
  const std::string to = format_factor(slower ? most : 1 / least);
  return fmt::format("{}{}x {}", from == to ? "" : from + " to ", to, slower ? "slower" : "faster");
}

std::vector<MapRegion> regions_in(std::span<const Cell> cells) {
  std::vector<MapRegion> regions;
  for (auto first = cells.begin(); first != cells.end();) {
    const auto end =
        std::find_if(first, cells.end(), [&](const Cell& cell) { return cell.verdict != first->verdict; });
    if (is_change(first->verdict)) {
      const auto [least, most] =
          std::minmax_element(first, end, [](const Cell& a, const Cell& b) { return a.ratio < b.ratio; });
      MapRegion& region =
          regions.emplace_back(MapRegion{first->point.series, first->verdict, first->point.bytes,
                                         (end - 1)->point.bytes, least->ratio, most->ratio});
      const std::string where =
          end - first == 1
              ? "at " + format_size(region.from_bytes)
              : fmt::format("from {} to {}", format_size(region.from_bytes), format_size(region.to_bytes));
      region.message = fmt::format(
          "{} is {} {}{}{}", describe(region.series), describe_ratios(least->ratio, most->ratio), where,
          std::any_of(first, end, std::mem_fn(&Cell::of_means)) ? " in the mean, with stalls" : "",
          describe_rest({end, cells.end()}));
    }
    first = end;
  }
  return regions;
}

}  // namespace fabmark

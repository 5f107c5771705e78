#include "render/series_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "model/units.hpp"

namespace fabmark {

SeriesNames name_apart(std::span<const Series> all) {
  const Series usual;
  Series shared = all.front();
  std::vector<std::vector<std::string>> words(all.size());
  // If the axis differs, adds each series' words for it.
  const auto differs = [&](const auto& words_for) {
    const std::string first = words_for(all.front());
    if (std::all_of(all.begin(), all.end(), [&](const Series& one) { return words_for(one) == first; })) {
      return false;
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (std::string own = words_for(all[i]); !own.empty()) words[i].push_back(std::move(own));
    }
    return true;
  };
  const auto split_axis = [&](std::string Series::* axis, std::string_view noun) {
    const auto words_for = [&](const Series& one) {
      return (one.*axis).empty() ? "" : fmt::format("{}{}", one.*axis, noun);
    };
    if (differs(words_for)) shared.*axis = usual.*axis;
  };

  if (differs([](const Series& one) { return one.ranks ? counted(*one.ranks, "rank") : "ranks unknown"; })) {
    shared.ranks.reset();
  }
  split_axis(&Series::layer, "");
  split_axis(&Series::mode, "");
  split_axis(&Series::memory, " memory");
  split_axis(&Series::buffers, " buffers");
  if (differs([](const Series& one) { return counted(one.streams, "stream"); }))
    shared.streams = usual.streams;
  std::set<std::string> axes;
  for (const Series& one : all) {
    for (const auto& [axis, value] : one.variant) axes.insert(axis);
  }
  for (const std::string& axis : axes) {
    const auto words_for = [&](const Series& one) {
      return one.variant.contains(axis) ? fmt::format("{} {}", axis, one.variant.at(axis)) : "";
    };
    if (differs(words_for)) shared.variant.erase(axis);
  }

  SeriesNames names{describe(shared)};
  for (const auto& own : words) names.own.push_back(fmt::format("{}", fmt::join(own, ", ")));
  return names;
}

}  // namespace fabmark

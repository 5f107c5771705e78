#pragma once

#include <functional>
#include <map>
#include <ranges>
#include <vector>

namespace fabmark {

// The items that have equal keys, with groups and items in order of first appearance.
template <std::ranges::range Items>
auto group_by(const Items& items, auto&& key_of) {
  using Item = std::ranges::range_value_t<Items>;
  std::vector<std::vector<Item>> groups;
  std::map<std::remove_cvref_t<std::invoke_result_t<decltype(key_of), const Item&>>, std::size_t> position;
  auto entry = position.end();
  for (const Item& item : items) {
    const auto& key = std::invoke(key_of, item);
    // Neighbours are mostly alike.
    if (entry == position.end() || entry->first != key)
      entry = position.try_emplace(key, groups.size()).first;
    if (entry->second == groups.size()) groups.emplace_back();
    groups[entry->second].push_back(item);
  }
  return groups;
}

template <class T>
std::vector<const T*> addresses_of(const std::vector<T>& items) {
  std::vector<const T*> addresses;
  addresses.reserve(items.size());
  for (const T& item : items) addresses.push_back(&item);
  return addresses;
}

}  // namespace fabmark

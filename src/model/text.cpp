#include "model/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "model/error.hpp"

namespace fabmark {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string upper_case(std::string_view text) {
  std::string capitals(text);
  for (char& letter : capitals) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return capitals;
}

std::string first_few(const std::vector<std::string>& items, std::string_view separator) {
  constexpr std::ptrdiff_t kMostShown = 6;
  const std::ptrdiff_t shown = std::min(std::ssize(items), kMostShown);
  const std::ptrdiff_t rest = std::ssize(items) - shown;
  return fmt::format("{}{}", fmt::join(items.begin(), items.begin() + shown, separator),
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::optional<std::string> nearest_name(std::string_view typed, const std::vector<std::string>& names) {
  const std::string lower = lower_case(typed);
  std::optional<std::string> nearest;
  std::size_t least = std::max<std::size_t>(2, typed.size() / 2) + 1;
  for (const std::string& name : names) {
    if (const std::size_t distance = edit_distance(lower, name); distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

void reject_name(std::string_view kind, std::string_view typed, const std::vector<std::string>& names) {
  if (const auto nearest = nearest_name(typed, names)) {
    throw UsageError("unknown {} '{}'; did you mean '{}'?", kind, typed, *nearest);
  }
  throw UsageError("unknown {} '{}'; choose from {}", kind, typed, fmt::join(names, ", "));
}

}  // namespace fabmark

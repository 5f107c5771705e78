#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fabmark {

std::string_view trim(std::string_view text);
// The pieces between separators, trimmed; empty ones are kept.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
// "a, b, c, d, e, f and 3 more"
std::string first_few(const std::vector<std::string>& items, std::string_view separator);

// Empty unless the whole text is the number.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || rest != end) return std::nullopt;
  return number;
}

// The name that the user most likely meant by `typed`, if any is close.
std::optional<std::string> nearest_name(std::string_view typed, const std::vector<std::string>& names);

// Throws UsageError: `typed` is not a known `kind` of thing, and which one was probably meant.
[[noreturn]] void reject_name(std::string_view kind, std::string_view typed,
                              const std::vector<std::string>& names);

// The entry of `table` whose `name` is `typed`.
template <class Table>
const auto& find_named(const Table& table, std::string_view kind, std::string_view typed) {
  std::vector<std::string> names;
  for (const auto& entry : table) {
    if (entry.name == typed) return entry;
    names.emplace_back(entry.name);
  }
  reject_name(kind, typed, names);
}

}  // namespace fabmark

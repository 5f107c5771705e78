#pragma once

#include <fmt/format.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Single values as CSV and as JSON, for output that is written as it is made.
namespace fabmark {

template <class T>
concept Numeric = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

// Quoted where needed, and never taken for a formula by a spreadsheet. An invalid byte or an unsafe code
// point, other than a tab or a newline, becomes a question mark.
std::string csv_value(std::string_view text);
// "op=sum root=1"
std::string csv_value(const std::map<std::string, std::string>& table);
std::string csv_value(const std::map<std::string, double>& table);
std::string csv_value(Numeric auto number) { return fmt::to_string(number); }
template <class T>
std::string csv_value(const std::optional<T>& value) {
  return value ? csv_value(*value) : "";
}

// Replaces each unsafe code point that serialized `json` holds literally by its \u escape, which parses the
// same.
std::string escape_unsafe_json(std::string json);

std::string json_value(std::string_view text);
std::string json_value(const std::map<std::string, std::string>& table);
std::string json_value(Numeric auto number) { return fmt::to_string(number); }
template <Numeric T>
std::string json_value(const std::vector<T>& numbers) {
  std::string text;
  for (const T number : numbers) text.append(text.empty() ? "" : ",") += json_value(number);
  return '[' + text + ']';
}
template <class T>
std::string json_value(const std::optional<T>& value) {
  return value ? json_value(*value) : "null";
}

// A JSON list with one object a line. `fields(item, visit)` calls `visit(name, value)` for each key.
std::string json_objects(const auto& items, auto&& fields) {
  std::string text = "[";
  for (const auto& item : items) {
    text += text.size() == 1 ? "\n    " : ",\n    ";
    char separator = '{';
    fields(item, [&](std::string_view name, const auto& value) {
      text += std::exchange(separator, ',');
      text.append("\"").append(name).append("\":") += json_value(value);
    });
    text += '}';
  }
  return text + (items.empty() ? "]" : "\n  ]");
}

// A header and one row an item.
template <class Item>
std::string csv_table(const std::vector<Item>& items, auto&& fields) {
  std::string text;
  fields(Item{}, [&](std::string_view name, const auto& /*value*/) { text.append(name) += ','; });
  text.back() = '\n';
  for (const Item& item : items) {
    fields(item, [&](std::string_view /*name*/, const auto& value) { text.append(csv_value(value)) += ','; });
    text.back() = '\n';
  }
  return text;
}

}  // namespace fabmark

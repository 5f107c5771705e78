#include "formats/values.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/text.hpp"
#include "model/unicode.hpp"

namespace fabmark {

std::string csv_value(std::string_view text) {
  const std::string_view start = trim(text).substr(0, 1);
  const bool like_formula = !start.empty() && std::string_view("=+-@").contains(start);
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  std::string out = like_formula ? "'" : "";
  for_each_code_point(text, [&](std::string_view bytes, std::optional<char32_t> code) {
    const bool is_safe = code && (!is_unsafe_code_point(*code) || *code == '\t' || *code == '\n');
    if (code == '"') out += '"';
    out += is_safe ? bytes : "?";
  });
  return quoted ? '"' + out + '"' : out;
}

std::string csv_value(const std::map<std::string, std::string>& table) {
  std::string text;
  for (const auto& [key, value] : table) text += fmt::format("{}{}={}", text.empty() ? "" : " ", key, value);
  return csv_value(text);
}

std::string csv_value(const std::map<std::string, double>& table) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, value] : table) texts[key] = csv_value(value);
  return csv_value(texts);
}

std::string escape_unsafe_json(std::string json) {
  // Serialization escapes the code points below 0x20 inside strings, and those outside are whitespace.
  constexpr char32_t kFirstUnescaped = 0x7F;
  if (std::ranges::all_of(json, [](unsigned char byte) { return byte < kFirstUnescaped; })) return json;
  std::string escaped;
  for_each_code_point(json, [&](std::string_view bytes, std::optional<char32_t> code) {
    if (code >= kFirstUnescaped && is_unsafe_code_point(*code)) {
      const std::string quoted = nlohmann::json(bytes).dump(-1, ' ', true);
      escaped.append(quoted, 1, quoted.size() - 2);
    } else {
      escaped += bytes;
    }
  });
  return escaped;
}

std::string json_value(std::string_view text) {
  return escape_unsafe_json(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string json_value(const std::map<std::string, std::string>& table) {
  std::string text;
  for (const auto& [key, value] : table)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", json_value(key), json_value(value));
  return '{' + text + '}';
}

}  // namespace fabmark

#pragma once

#include <boost/locale/utf.hpp>
#include <optional>
#include <string_view>

// UTF-8 decoding of untrusted text, shared by all output formats.
namespace fabmark {

// True for a control character, a bidirectional control, a line separator, an invisible format character or
// a noncharacter: each can control a terminal, reorder or hide adjacent text, or invalidate XML.
constexpr bool is_unsafe_code_point(char32_t code) {
  const auto is_between = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (code < 0xA0) return code < 0x20 || code >= 0x7F;
  return code == 0x061C || code == 0x200B || is_between(0x200E, 0x200F) || is_between(0x2028, 0x202E) ||
         is_between(0x2060, 0x206F) || code == 0xFEFF || is_between(0xFFF9, 0xFFFB) ||
         is_between(0xFFFE, 0xFFFF) || is_between(0xE0000, 0xE007F);
}

// Calls `visit(bytes, code)` for each code point of `text`, and with an empty `code` for each invalid byte.
void for_each_code_point(std::string_view text, auto&& visit) {
  namespace utf = boost::locale::utf;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const start = next;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    const bool is_invalid = code == utf::illegal || code == utf::incomplete;
    if (is_invalid) next = start + 1;
    visit(std::string_view(start, next), is_invalid ? std::nullopt : std::optional<char32_t>(code));
  }
}

}  // namespace fabmark

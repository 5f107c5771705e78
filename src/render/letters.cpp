#include "render/letters.hpp"

#include "model/text.hpp"
#include "model/unicode.hpp"

namespace fabmark {
namespace {

// Calls `visit(bytes, width)` for each letter, with a question mark for what is none.
void for_each_letter(std::string_view text, auto&& visit) {
  for_each_code_point(text, [&](std::string_view bytes, std::optional<char32_t> code) {
    if (!code || is_unsafe_code_point(*code))
      visit(std::string_view("?"), 1);
    else
      visit(bytes, *code >= 0x2E80 ? 2 : 1);
  });
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  for_each_letter(text, [&](std::string_view letter, int /*width*/) { safe += letter; });
  return safe;
}

int width_of(std::string_view text) {
  int width = 0;
  for_each_letter(text, [&](std::string_view /*letter*/, int columns) { width += columns; });
  return width;
}

std::string shorten(std::string_view text, int width) {
  std::string whole = printable(text);
  const int whole_width = width_of(whole);
  if (whole_width <= width) return whole;
  const int kept = (width - 3) / 2;
  std::string start;
  std::string end;
  int at = 0;
  for_each_letter(whole, [&](std::string_view letter, int columns) {
    if (at + columns <= kept) start += letter;
    if (at >= whole_width - kept) end += letter;
    at += columns;
  });
  return start + "..." + end;
}

std::vector<std::string> wrap_words(std::string_view text, int width) {
  std::vector<std::string> lines;
  std::int64_t used = width;
  const std::string valid = printable(text);
  for (const std::string_view word : split(valid, ' ')) {
    if (word.empty()) continue;
    if (used + 1 + width_of(word) <= width) {
      lines.back() += ' ';
      ++used;
    } else {
      used = width;
    }
    for_each_letter(word, [&](std::string_view letter, int columns) {
      if (used + columns > width) {
        lines.emplace_back();
        used = 0;
      }
      lines.back() += letter;
      used += columns;
    });
  }
  return lines;
}

}  // namespace fabmark

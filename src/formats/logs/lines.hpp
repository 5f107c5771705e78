#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/error.hpp"

// A log as clean lines, and the few ways in which the readers take them apart.
namespace fabmark::logs {

struct Line {
  std::string_view text;  // trimmed, and never empty
  std::size_t number = 0;
  std::size_t width = 0;  // with its prefix and indentation
  bool ended = true;      // false where the file stops in it
};

// Takes off what launchers, loggers, terminals and mail programs add to a line.
class Lines {
 public:
  explicit Lines(std::string_view text);

  // The text is valid until the next call.
  bool next(Line& line);

 private:
  std::string_view without_decoration(std::string_view text);
  std::string_view without_prefix(std::string_view text);

  std::string_view unread_;
  std::string_view current_;  // what is left of the line, which may hold carriage returns
  std::size_t number_ = 0;
  bool ended_ = true;
  std::string plain_;
  std::string prefix_;  // the shape of what stood before the latest heading
};

[[noreturn]] void refuse(std::size_t line, std::string_view cause);

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

// Removes the first word and the blanks before it.
inline std::string_view take_word(std::string_view& text) {
  std::size_t begin = 0;
  while (begin < text.size() && is_blank(text[begin])) ++begin;
  std::size_t end = begin;
  while (end < text.size() && !is_blank(text[end])) ++end;
  const std::string_view word(text.data() + begin, end - begin);
  text.remove_prefix(end);
  return word;
}

// What follows `label`, trimmed.
std::optional<std::string_view> after(std::string_view text, std::string_view label);
// The positive number that follows `label`.
std::optional<int> count_after(std::string_view text, std::string_view label);
// A line that starts with '#', without it; otherwise empty.
std::string_view comment_of(std::string_view text);

}  // namespace fabmark::logs

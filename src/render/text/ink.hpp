#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace fabmark {

// The terminal's own colours, which its user has made legible on its background.
enum class Ink { bold = 1, faint = 2, red = 31, green, yellow, blue, magenta, cyan };

inline std::string inked(std::string_view text, Ink ink, bool colour) {
  return colour ? fmt::format("\033[{}m{}\033[0m", static_cast<int>(ink), text) : std::string(text);
}

inline std::string ended(std::string line) { return line.erase(line.find_last_not_of(' ') + 1) + '\n'; }

}  // namespace fabmark

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fabmark {

struct ShellWord {
  std::size_t offset = 0;  // in the command line
  std::size_t length = 0;  // in the command line, including quotes
  std::string text;        // without quotes, escapes and the delimiters of a command substitution
};

// Splits `command` at unquoted whitespace and shell operators, and expands nothing. An unterminated quote
// extends to the end.
std::vector<ShellWord> split_shell_words(std::string_view command);

}  // namespace fabmark

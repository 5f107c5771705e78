#include "model/shell_words.hpp"

namespace fabmark {
namespace {

// Appends the content of the $(...) whose body starts at `index`, and returns the index after it.
std::size_t read_substitution(std::string_view command, std::size_t index, std::string& text) {
  for (int depth = 1; index < command.size(); ++index) {
    if (command[index] == '(') ++depth;
    if (command[index] == ')' && --depth == 0) return index + 1;
    text += command[index];
  }
  return index;
}

ShellWord read_shell_word(std::string_view command, std::size_t offset) {
  constexpr std::string_view kSeparators = " \t\n;&|()<>";
  ShellWord word{offset};
  char quote = '\0';
  std::size_t index = offset;
  while (index < command.size() && (quote != '\0' || !kSeparators.contains(command[index]))) {
    const char character = command[index++];
    const bool has_next = index < command.size();
    if (quote != '\0' && character == quote) {
      quote = '\0';
    } else if (quote == '\0' && std::string_view("'\"`").contains(character)) {
      quote = character;
    } else if (quote != '\'' && character == '\\' && has_next) {
      if (command[index] != '\n') word.text += command[index];
      ++index;
    } else if (quote != '\'' && character == '$' && has_next && command[index] == '(') {
      index = read_substitution(command, index + 1, word.text);
    } else {
      word.text += character;
    }
  }
  word.length = index - offset;
  return word;
}

}  // namespace

std::vector<ShellWord> split_shell_words(std::string_view command) {
  std::vector<ShellWord> words;
  for (std::size_t offset = 0; offset < command.size();) {
    ShellWord word = read_shell_word(command, offset);
    const bool is_line_continuation = command.substr(offset, word.length) == "\\\n";
    offset += word.length + 1;
    if (word.length > 0 && !is_line_continuation) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace fabmark

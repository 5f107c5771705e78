#include "formats/logs/lines.hpp"

#include <algorithm>
#include <array>

#include "model/text.hpp"

namespace fabmark::logs {
namespace {

// No peer prints a longer line that matters here.
constexpr std::size_t kLongestLine = 2048;
constexpr int kLargestCount = 1 << 24;

// Where a peer's heading starts in the line. Whatever stands before it was added by someone else.
std::size_t heading_position(std::string_view text) {
  static constexpr std::array<std::string_view, 11> kHeadings{"OSU ",
                                                              "OMB",
                                                              "Size",
                                                              "Number of",
                                                              "Benchmarking ",
                                                              "Intel",
                                                              "nThread",
                                                              "nccl-tests",
                                                              "Collective test",
                                                              "size  ",
                                                              "Calling sequence"};
  if (const std::size_t hash = text.find('#'); hash != std::string_view::npos) {
    const std::string_view comment = comment_of(text.substr(hash));
    for (const std::string_view heading : kHeadings) {
      if (comment.starts_with(heading)) return hash;
    }
  }
  if (const std::size_t rule = text.find('+'); rule != std::string_view::npos) {
    if (text.substr(rule).starts_with("+--------------+")) return rule;
  }
  if (text.ends_with(",overall_mr")) return text.find_last_of(" \t:") + 1;
  return text.starts_with("| API:") ? 0 : text.ends_with('|') ? text.find("| API:") : std::string_view::npos;
}

// Removes a number, a word or a sign, and names its kind: ranks, hosts and times change from line to line.
char take_token(std::string_view& text) {
  std::size_t end = 0;
  char kind = '0';
  for (; end < text.size() && (is_digit(text[end]) || is_letter(text[end])); ++end) {
    if (!is_digit(text[end])) kind = 'a';
  }
  if (end == 0) kind = text[end++];
  while (end < text.size() && is_blank(text[end])) ++end;
  text.remove_prefix(end);
  return kind;
}

bool is_plain(std::string_view text) {
  unsigned odd = 0;
  for (const char letter : text) odd |= static_cast<unsigned>(static_cast<signed char>(letter) < ' ');
  return odd == 0;
}

std::string_view without_quoting(std::string_view text) {
  std::size_t start = 0;
  while (start < text.size() && (text[start] == ' ' || text[start] == '>')) ++start;
  return text.substr(start);
}

}  // namespace

Lines::Lines(std::string_view text) : unread_(text) {}

bool Lines::next(Line& line) {
  while (!current_.empty() || !unread_.empty()) {
    if (current_.empty()) {
      current_ = unread_.substr(0, unread_.find('\n'));
      ended_ = current_.size() < unread_.size();
      unread_.remove_prefix(current_.size() + (ended_ ? 1 : 0));
      ++number_;
    }
    std::string_view text = current_.substr(0, current_.find('\r'));
    line.ended = ended_ || text.size() < current_.size();
    current_.remove_prefix(std::min(text.size() + 1, current_.size()));
    if (text.size() > kLongestLine) continue;

    if (!is_plain(text)) text = without_decoration(text);
    while (text.ends_with(' ')) text.remove_suffix(1);
    line.number = number_;
    line.width = text.size();
    line.text = without_prefix(without_quoting(text));
    if (!line.text.empty()) return true;
  }
  return false;
}

std::string_view Lines::without_decoration(std::string_view text) {
  plain_.clear();
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("\x1b[")) {
      length = std::min(text.find_first_not_of("0123456789;?", 2), text.size() - 1) + 1;
    } else if (text.starts_with("\xEF\xBB\xBF")) {  // a byte order mark
      length = 3;
    } else if (text.starts_with("\xC2\xA0")) {  // a no-break space
      length = 2;
      plain_ += ' ';
    } else {
      plain_ += text.front() == '\t' ? ' ' : text.front();
    }
    text.remove_prefix(length);
  }
  return plain_;
}

std::string_view Lines::without_prefix(std::string_view text) {
  // Most lines are rows, which need no search.
  const bool is_figures = prefix_.empty() && !text.empty() && is_digit(text.front()) &&
                          is_digit(text.back()) && !text.contains("#");
  if (is_figures) return text;
  if (const std::size_t heading = heading_position(text); heading != std::string_view::npos) {
    prefix_.clear();
    for (std::string_view before = text.substr(0, heading); !before.empty();) prefix_ += take_token(before);
    return text.substr(heading);
  }
  std::string_view rest = text;
  for (const char kind : prefix_) {
    if (rest.empty() || take_token(rest) != kind) return text;
  }
  return rest;
}

void refuse(std::size_t line, std::string_view cause) { throw UsageError("line {}: {}", line, cause); }

std::optional<std::string_view> after(std::string_view text, std::string_view label) {
  const std::size_t position = text.find(label);
  if (position == std::string_view::npos) return std::nullopt;
  return trim(text.substr(position + label.size()));
}

std::optional<int> count_after(std::string_view text, std::string_view label) {
  const std::string_view rest = after(text, label).value_or("");
  const auto count = to_number<int>(rest.substr(0, rest.find_first_not_of("0123456789")));
  return count > 0 && count <= kLargestCount ? count : std::nullopt;
}

std::string_view comment_of(std::string_view text) {
  return text.starts_with('#') ? trim(text.substr(1)) : std::string_view();
}

}  // namespace fabmark::logs

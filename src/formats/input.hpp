#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"

namespace fabmark {

// What the user says of a log that does not say it itself.
struct LogHints {
  std::optional<int> ranks;
  std::string benchmark;  // by fabmark's name
};

// Throws UsageError, naming the cause.
std::string read_text_file(const std::string& path, std::uint64_t most_bytes);

// The launches in fabmark's JSON or a peer's log; at least one. Throws UsageError, naming the cause.
std::vector<Result> parse_results(std::string_view text, const LogHints& hints);

// The launches in a file, or in standard input for "-". Throws UsageError, naming the file and the cause.
std::vector<Result> read_results(const std::string& path, const LogHints& hints);

}  // namespace fabmark

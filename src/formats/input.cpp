#include "formats/input.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "formats/logs/log.hpp"
#include "formats/result_json.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

constexpr std::uint64_t kLargestInput = 512 * kMiB;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

void check_size(std::uint64_t bytes, std::uint64_t most_bytes) {
  if (bytes > most_bytes) throw UsageError("larger than the limit of {}", format_size(most_bytes));
}

std::string read_stream(std::FILE* file, std::uint64_t most_bytes, std::uint64_t expected_bytes = 0) {
  check_size(expected_bytes, most_bytes);
  std::string text;
  text.reserve(expected_bytes);
  std::array<char, 64 * kKiB> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file)) {
    text.append(block.data(), count);
    check_size(text.size(), most_bytes);
  }
  if (std::ferror(file) != 0) throw UsageError("{}", std::strerror(errno));
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

}  // namespace

std::string read_text_file(const std::string& path, std::uint64_t most_bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), &std::fclose);
  if (!file) throw UsageError("{}", std::strerror(errno));
  std::error_code has_no_size;
  const std::uint64_t size = std::filesystem::file_size(path, has_no_size);
  return read_stream(file.get(), most_bytes, has_no_size ? 0 : size);
}

std::vector<Result> parse_results(std::string_view text, const LogHints& hints) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const std::string_view content = trim(text);
  if (content.empty()) throw UsageError("it is empty");
  // A job log can start with a line of JSON too.
  const bool like_json =
      content.starts_with('{') ||
      (content.starts_with('[') && std::string_view("{[").contains(trim(content.substr(1)).substr(0, 1)));
  const auto is_result = [&] { return content.contains("\"fabmark-result\""); };
  if (like_json && is_result()) return results_from_json_text(text);
  if (std::vector<Result> launches = read_log(text, hints); !launches.empty()) return launches;
  if (like_json || is_result()) return results_from_json_text(text);
  if (text.contains('\0')) throw UsageError("it is not plain text; unpack it, or convert it to UTF-8");
  throw UsageError(
      "no results: it is neither fabmark's JSON nor a log with a table of OMB, IMB, nccl-tests or "
      "ucx_perftest");
}

std::vector<Result> read_results(const std::string& path, const LogHints& hints) {
  return reading(path == "-" ? "standard input" : path, [&] {
    return parse_results(
        path == "-" ? read_stream(stdin, kLargestInput) : read_text_file(path, kLargestInput), hints);
  });
}

}  // namespace fabmark

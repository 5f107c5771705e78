#include "probe/rules_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "model/error.hpp"

namespace fabmark {
namespace {

// By their ids, from ompi/mca/coll/base/coll_base_functions.h.
constexpr auto kTunedCollectives = std::to_array<std::string_view>({"allgather",
                                                                    "allgatherv",
                                                                    "allreduce",
                                                                    "alltoall",
                                                                    "alltoallv",
                                                                    "alltoallw",
                                                                    "barrier",
                                                                    "bcast",
                                                                    "exscan",
                                                                    "gather",
                                                                    "gatherv",
                                                                    "reduce",
                                                                    "reduce_scatter",
                                                                    "reduce_scatter_block",
                                                                    "scan",
                                                                    "scatter",
                                                                    "scatterv",
                                                                    "neighbor_allgather",
                                                                    "neighbor_allgatherv",
                                                                    "neighbor_alltoall",
                                                                    "neighbor_alltoallv",
                                                                    "neighbor_alltoallw"});

// Like Open MPI's reader, it skips comments and any other text that is not an integer.
class RuleTokenizer {
 public:
  explicit RuleTokenizer(const char* text) : cursor_(text) {}

  // Throws UsageError, which names `field`, at the end of the text or for a negative value.
  long read_integer(std::string_view field) {
    while (*cursor_ != '\0') {
      char* end = nullptr;
      const long value = std::strtol(cursor_, &end, 0);
      if (end != cursor_) {
        cursor_ = end;
        if (value < 0) throw UsageError("the {} is negative: {}", field, value);
        return value;
      }
      cursor_ += *cursor_ == '#' ? std::strcspn(cursor_, "\n") : 1;
    }
    throw UsageError("it ends before the {}", field);
  }

  bool has_integer_on_line() const {
    return std::isdigit(static_cast<unsigned char>(cursor_[std::strspn(cursor_, " \t")])) != 0;
  }

 private:
  const char* cursor_;
};

// Reads the rules for one communicator size. Returns whether any selects an algorithm.
bool parse_message_rules(RuleTokenizer& tokens, bool has_request_limit) {
  tokens.read_integer("communicator size");
  const long rule_count = tokens.read_integer("number of message sizes");
  bool selects_algorithm = false;
  for (long rule = 0; rule < rule_count; ++rule) {
    const long bytes = tokens.read_integer("message size");
    if (rule == 0 && bytes != 0)
      throw UsageError("the first message size of a list is {}, and must be 0", bytes);
    if (tokens.read_integer("algorithm") != 0) selects_algorithm = true;
    tokens.read_integer("fan-out");
    tokens.read_integer("segment size");
    if (has_request_limit && tokens.has_integer_on_line()) tokens.read_integer("request limit");
  }
  return selects_algorithm;
}

std::set<std::string> parse_collective_rules(const std::string& text, const Library& library) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start != std::string::npos && text[start] == '{') throw UsageError("JSON rules need Open MPI 6");
  constexpr std::string_view kVersionLabel = "rule-file-version-";
  const bool has_version = text.starts_with(kVersionLabel);
  if (has_version && library.get_version() < (library.major == 4 ? Version{4, 1, 8} : Version{5, 0, 7}))
    throw UsageError("the rule-file-version line needs Open MPI 4.1.8 or 5.0.7");
  RuleTokenizer tokens(text.c_str() + (has_version ? kVersionLabel.size() : 0));
  const bool has_request_limit = has_version && tokens.read_integer("file version") > 1;

  const long collective_count = tokens.read_integer("number of collectives");
  if (collective_count > std::ssize(kTunedCollectives))
    throw UsageError("the number of collectives is {}, and at most {} exist", collective_count,
                     kTunedCollectives.size());
  std::set<std::string> collectives;
  for (long index = 0; index < collective_count; ++index) {
    const long id = tokens.read_integer("collective id");
    if (id >= std::ssize(kTunedCollectives))
      throw UsageError("the collective id is {}, and must be below {}", id, kTunedCollectives.size());
    for (long remaining = tokens.read_integer("number of communicator sizes"); remaining > 0; --remaining) {
      if (parse_message_rules(tokens, has_request_limit)) collectives.emplace(kTunedCollectives.at(id));
    }
  }
  return collectives;
}

}  // namespace

std::expected<std::string, std::string> read_rules_file(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) return std::unexpected(std::strerror(errno));
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return std::unexpected(std::strerror(EISDIR));
  std::ostringstream contents;
  if (std::filesystem::is_regular_file(path, error)) contents << std::ifstream(path).rdbuf();
  return contents.str();
}

std::expected<std::set<std::string>, std::string> parse_tuned_rules(const std::string& text,
                                                                    const Library& library) {
  try {
    return parse_collective_rules(text, library);
  } catch (const UsageError& error) {
    return std::unexpected(error.what());
  }
}

}  // namespace fabmark

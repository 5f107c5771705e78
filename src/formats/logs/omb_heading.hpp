#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/logs/names.hpp"

// The two lines of an OMB log that say what its table holds.
namespace fabmark::logs {

struct OmbTitle {
  std::string tool = "OMB";
  std::string subject;  // as in PeerNames::omb_title
  std::string layer = "mpi";
  std::string mode = "blocking";
  std::string device;  // empty where it names none

  // Null for a benchmark that is not MPI's, or has no table.
  const PeerNames* names() const;
};

// `comment` is a line without its '#'.
std::optional<OmbTitle> parse_omb_title(std::string_view comment);

struct OmbColumns {
  std::size_t count = 0;
  std::optional<std::size_t> size, mean, slowest, bandwidth, rate, validation, transmitted, p99;
  bool is_overlap = false;
};

// Empty unless the text is a header, with or without its '#'.
std::optional<OmbColumns> parse_omb_columns(std::string_view text);

}  // namespace fabmark::logs

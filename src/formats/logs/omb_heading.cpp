#include "formats/logs/omb_heading.hpp"

#include <algorithm>
#include <array>

#include "formats/logs/lines.hpp"
#include "model/text.hpp"

namespace fabmark::logs {
namespace {

// Adds one word of a title, which is in lower case and has no signs.
void add_title_word(OmbTitle& title, std::string_view word) {
  static constexpr std::array<std::string_view, 9> kFillers{
      "mpi", "latency", "personalized", "exchange", "one", "sided", "blocking", "osu", "omb"};
  if (word == "py" || word == "python") {
    title.tool = "OMB-Py";
  } else if (word == "nccl" || word == "rccl") {
    title.layer = word;
  } else if (word == "cuda" || word == "rocm" || word == "managed" || word == "openacc" || word == "sycl") {
    title.device = word;
  } else if (word == "non" || word == "nonblocking") {
    title.mode = "nonblocking";
  } else if (word == "persistent") {
    title.mode = word;
  } else if (!std::ranges::contains(kFillers, word)) {
    title.subject += word;
  }
}

void name_column(OmbColumns& columns, std::string_view name) {
  const std::size_t column = columns.count++;
  if (name == "size") columns.size = column;
  if (name == "transmitsize") columns.transmitted = column;
  if (name == "validation") columns.validation = column;
  if (name == "p99taillat(us)") columns.p99 = column;
  if (name == "overall(us)") columns.is_overlap = true;
  if (name == "latency(us)" || name == "avglatency(us)" || name == "purecomm.(us)") columns.mean = column;
  if (name == "maxlatency(us)" || name == "maxcomm.(us)") columns.slowest = column;
  if (name.starts_with("messages/s")) columns.rate = column;
  if (name.starts_with("mb/s") || name.contains("bandwidth(mb/s")) columns.bandwidth = column;
}

}  // namespace

const PeerNames* OmbTitle::names() const {
  if (subject.empty()) return find_peer(&PeerNames::benchmark, "latency");
  // NCCL has only the form with equal parts.
  if (subject == "reducescatter" && layer != "mpi") return find_peer(&PeerNames::nccl, "reduce_scatter");
  return find_peer(subject == "bcast" ? &PeerNames::omb : &PeerNames::omb_title, subject);
}

std::optional<OmbTitle> parse_omb_title(std::string_view comment) {
  if (!comment.starts_with("OSU ") && !comment.starts_with("OMB")) return std::nullopt;
  const std::size_t end = comment.rfind(" Test");
  if (end == std::string_view::npos) return std::nullopt;
  OmbTitle title;
  std::string word;
  for (const char letter : lower_case(comment.substr(0, end + 1))) {
    if (is_letter(letter)) {
      word += letter;
    } else if (!word.empty()) {
      add_title_word(title, word);
      word.clear();
    }
  }
  std::string_view version =
      comment.substr(std::min(comment.find_first_of("0123456789", end), comment.size()));
  version = version.substr(0, version.find_first_of(" )"));
  if (!version.empty()) title.tool += fmt::format(" {:.20}", version);
  return title;
}

std::optional<OmbColumns> parse_omb_columns(std::string_view text) {
  if (text.starts_with('#')) text = comment_of(text);
  if (!text.starts_with("Size ") && !text.starts_with("Avg Latency") && !text.starts_with("Overall(us)"))
    return std::nullopt;
  // Names hold blanks and a mail may have squeezed the gaps between them, so each is known by its last word.
  OmbColumns columns;
  std::string name;
  while (!text.empty()) {
    const std::string word = lower_case(take_word(text));
    if (word == "(b)") continue;
    name += word;
    if (word.ends_with(')') || word == "size" || word == "iterations" || word == "validation" ||
        word.contains("/s") || text.empty()) {
      name_column(columns, name);
      name.clear();
    }
  }
  return columns.mean || columns.bandwidth ? std::optional(columns) : std::nullopt;
}

}  // namespace fabmark::logs

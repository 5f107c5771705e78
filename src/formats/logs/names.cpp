#include "formats/logs/names.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "model/text.hpp"

namespace fabmark {

const PeerNames* find_peer(std::string_view PeerNames::* column, std::string_view name) {
  const auto alike = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  for (const PeerNames& names : kPeerNames) {
    if (!name.empty() && std::ranges::equal(names.*column, name, alike)) return &names;
  }
  return nullptr;
}

std::string_view parse_benchmark_name(std::string_view typed) {
  const PeerNames* names = find_peer(&PeerNames::benchmark, typed);
  if (names == nullptr) names = find_peer(&PeerNames::imb, typed);
  if (names == nullptr) names = find_peer(&PeerNames::nccl, typed.substr(0, typed.rfind("_perf")));
  if (typed.starts_with("osu_")) names = find_peer(&PeerNames::omb, typed.substr(4));
  if (names != nullptr) return names->benchmark;
  if (typed == "tag_lat") return "latency";
  if (typed == "tag_bw") return "bandwidth";
  std::vector<std::string> known;
  known.reserve(kPeerNames.size());
  for (const PeerNames& entry : kPeerNames) known.emplace_back(entry.benchmark);
  reject_name("benchmark", typed, known);
}

std::string datatype_name(std::string_view printed) {
  static const std::map<std::string, std::string> respelt{
      {"char", "int8"}, {"signed_char", "int8"}, {"unsigned_char", "byte"}, {"uint8", "byte"},
      {"int", "int32"}, {"float32", "float"},    {"float64", "double"},     {"float16", "half"}};
  const std::string name = lower_case(printed.substr(printed.starts_with("MPI_") ? 4 : 0, 20));
  const auto found = respelt.find(name);
  return found == respelt.end() ? name : found->second;
}

}  // namespace fabmark

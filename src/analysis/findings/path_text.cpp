#include "analysis/findings/path_text.hpp"

#include <fmt/format.h>

namespace fabmark {

std::string describe_ends(const Circumstances& run, const Path& path) {
  if (path.peer < 0 || path.peer >= std::ssize(run.ranks))
    return path.across_hosts ? "between hosts" : "within a host";
  const std::string& host = run.ranks.front().host;
  return path.across_hosts ? fmt::format("between {} and {}", host, run.ranks[path.peer].host)
                           : "within " + host;
}

std::string evidence_of(const Path& path, const char* name) {
  const auto found = path.evidence.find(name);
  return found == path.evidence.end() ? "" : found->second;
}

}  // namespace fabmark

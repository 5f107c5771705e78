#include "cli/sources.hpp"

#include <set>

namespace fabmark {
namespace {

// "b/c" is the last 2 parts of "a/b/c".
std::string last_parts(const std::string& path, int parts) {
  std::size_t start = path.size();
  for (; start > 0; --start) {
    if (path[start - 1] == '/' && --parts == 0) break;
  }
  return path.substr(start);
}

}  // namespace

std::vector<Contender> sources_by_file(std::vector<NamedResult> results) {
  std::vector<Contender> sources;
  std::set<std::string> paths;
  for (NamedResult& named : results) {
    if (sources.empty() || sources.back().label != named.file) sources.push_back({named.file});
    sources.back().launches.push_back(std::move(named.result));
    paths.insert(named.file);
  }
  int parts = 0;
  for (std::set<std::string> names; names.size() < paths.size();) {
    names.clear();
    ++parts;
    for (const std::string& path : paths) names.insert(last_parts(path, parts));
  }
  for (Contender& source : sources) {
    source.label = source.label == "-" ? "standard input" : last_parts(source.label, parts);
  }
  return sources;
}

}  // namespace fabmark

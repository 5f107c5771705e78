#include "model/result.hpp"

#include "model/grouping.hpp"

namespace fabmark {

std::vector<std::pair<std::string, int>> Circumstances::hosts() const {
  std::vector<std::pair<std::string, int>> found;
  for (const auto& residents : group_by(addresses_of(ranks), &RankPlace::host))
    found.emplace_back(residents.front()->host, residents.size());
  return found;
}

std::vector<std::vector<const Measurement*>> by_series(const Result& result) {
  return group_by(addresses_of(result.measurements),
                  [](const Measurement* m) -> const Series& { return m->point.series; });
}

}  // namespace fabmark

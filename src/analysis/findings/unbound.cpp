#include <algorithm>

#include "analysis/findings.hpp"

namespace fabmark {

void find_unbound(const Result& result, Findings& findings) {
  const std::vector<RankPlace>& places = result.circumstances.ranks;
  const auto is_unbound = [](const RankPlace& place) { return !place.bound && !place.cpus.empty(); };
  if (std::ranges::none_of(places, is_unbound) || std::ranges::any_of(places, &RankPlace::shares_core))
    return;
  findings.push_back({"unbound", Severity::info,
                      "Ranks are not bound to cores, so the kernel may move them and figures vary more. Try "
                      "mpirun --bind-to core, or srun --cpu-bind=cores."});
}

}  // namespace fabmark

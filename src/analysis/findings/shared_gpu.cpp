#include <fmt/format.h>

#include "analysis/findings.hpp"
#include "model/units.hpp"

namespace fabmark {

void find_shared_gpu(const Result& result, Findings& findings) {
  const std::vector<RankPlace>& places = result.circumstances.ranks;
  std::vector<int> sharing;
  for (std::size_t rank = 0; rank < places.size(); ++rank) {
    if (places[rank].gpu && places[rank].gpu->shared) sharing.push_back(static_cast<int>(rank));
  }
  if (sharing.empty()) return;
  findings.push_back(
      {"shared-gpu", Severity::warning,
       fmt::format("Ranks {} share GPUs and take turns on them, so their figures say little about a link "
                   "between GPUs. Start one rank a GPU, and check CUDA_VISIBLE_DEVICES.",
                   format_ranges(sharing))});
}

}  // namespace fabmark

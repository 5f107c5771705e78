#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings.hpp"
#include "model/hazard_kinds.hpp"
#include "model/units.hpp"

namespace fabmark {

void find_shared_core(const Result& result, Findings& findings) {
  const std::vector<RankPlace>& places = result.circumstances.ranks;
  const std::vector<Hazard>& hazards = result.circumstances.hazards;
  const auto smt = std::ranges::find(hazards, hazard::kSmtSiblings, &Hazard::kind);
  std::vector<int> sharing;
  std::vector<int> siblings;  // have a logical CPU each
  for (int rank = 0; rank < std::ssize(places); ++rank) {
    if (!places[rank].shares_core) continue;
    (smt != hazards.end() && std::ranges::contains(smt->ranks, rank) ? siblings : sharing).push_back(rank);
  }
  if (!siblings.empty()) {
    const RankPlace& sibling = places[siblings.front()];
    findings.push_back(
        {"shared-core", Severity::warning,
         fmt::format("Ranks {} run on hardware threads of the same cores (rank {} may run on CPU {}, core "
                     "{}, of {}), so "
                     "they share first-level caches and execution units, and the figures are not those of "
                     "separate cores. "
                     "Use srun --hint=nomultithread or mpirun --bind-to core, with at most one rank a core.",
                     format_ranges(siblings), siblings.front(), sibling.cpus, sibling.cores, sibling.host)});
  }
  if (sharing.empty()) return;
  const RankPlace& first = places[sharing.front()];
  findings.push_back(
      {"shared-core", Severity::warning,
       fmt::format(
           "Ranks {} share cores (rank {} may run on CPU {} of {}), so where they run together the figures "
           "show the scheduler and not the communication. Start fewer ranks, or give each its own core "
           "with --bind-to core.",
           format_ranges(sharing), sharing.front(), first.cpus, first.host)});
}

}  // namespace fabmark

#include <fmt/format.h>

#include "analysis/findings.hpp"
#include "model/units.hpp"

namespace fabmark {

void find_same_node(const Result& result, Findings& findings) {
  const Circumstances& run = result.circumstances;
  const auto hosts = run.hosts();
  if (hosts.empty()) return;
  const int count = static_cast<int>(hosts.size());
  const std::string seen =
      count == 1
          ? fmt::format("All {} ranks are on one host, {}, so no figure says anything about the network",
                        run.ranks.size(), hosts.front().first)
          : fmt::format("The {} ranks are on {} hosts", run.ranks.size(), count);
  constexpr std::string_view kAdvice =
      "Spread them with srun --ntasks-per-node, Open MPI's --map-by node or Hydra's -ppn.";

  if (run.expected_nodes && *run.expected_nodes != count) {
    findings.push_back({"same-node", Severity::error,
                        fmt::format("{}, but --expect-nodes asked for {}. {}", seen,
                                    counted(*run.expected_nodes, "host"), kAdvice)});
  } else if (count == 1 && !run.expected_nodes && run.allocated_nodes.value_or(1) > 1) {
    findings.push_back(
        {"same-node", Severity::warning,
         fmt::format("{}, though Slurm allocated {} nodes. {}", seen, *run.allocated_nodes, kAdvice)});
  } else if (count == 1) {
    findings.push_back({"same-node", Severity::info, seen + "."});
  }
}

}  // namespace fabmark

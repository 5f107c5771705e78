#include "cli/run/second_look.hpp"

#include "analysis/curves/finer_sizes.hpp"

namespace fabmark {

Plan plan_second_look(const std::optional<Leader>& leader, const Plan& first, const Request& request,
                      const Placement& placement, const World& world) {
  std::vector<curves::FinerSize> chosen;
  if (leader) {
    const Result result = leader->result();
    if (result.errors.empty()) {
      chosen = curves::choose_finer_sizes(result, [&](std::size_t index) {
        return static_cast<double>(leader->cost_of_second_look(index)) / kSecond;
      });
    }
  }
  const Channel everyone = world.everyone(Waiting::nap);
  chosen.resize(everyone.broadcast_one(chosen.size()));
  if (chosen.empty()) return {};
  everyone.broadcast(std::span(chosen));

  SizesBySeries sizes;
  for (const auto& [like, bytes] : chosen) sizes[first.cases[like].point.series].push_back(bytes);
  return make_plan_at(sizes, request, placement, world.rank());
}

}  // namespace fabmark

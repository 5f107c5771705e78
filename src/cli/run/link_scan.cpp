#include "cli/run/link_scan.hpp"

#include "benchmarks/messages/links.hpp"

namespace fabmark {

LinkScan::LinkScan(const RunOptions& options, const World& world, const Placement& placement,
                   Watchdog& watchdog, Plan& plan) {
  const std::optional<LinkPlan> links = plan_links(options.request, placement, plan);
  if (!links) return;
  LinkCrew& crew = crew_.emplace(world, placement, watchdog, link_case, links->stream_bytes);
  if (world.rank() == 0) survey_.emplace(crew, LinkSchedule(crew.hosts(), links->peers, options.seed));
}

void LinkScan::amend(std::vector<RankPlace>& places, const Plan& plan) const {
  if (!survey_ || !plan.cases.empty() || survey_->has_crowded_pair()) return;
  for (RankPlace& place : places) place.shares_core = false;
}

void LinkScan::run(const std::function<void()>& between_turns) {
  if (survey_) {
    survey_->run(between_turns);
  } else if (crew_) {
    crew_->follow();
  }
}

}  // namespace fabmark

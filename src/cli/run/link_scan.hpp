#pragma once

#include "cli/run/run_options.hpp"
#include "measure/link_survey.hpp"

namespace fabmark {

// A job's `links`, on every rank. It does nothing unless that was asked for and there are several hosts.
class LinkScan {
 public:
  LinkScan(const RunOptions& options, const World& world, const Placement& placement, Watchdog& watchdog,
           Plan& plan);

  bool is_planned() const { return crew_.has_value(); }
  // Null but on rank 0.
  const LinkSurvey* survey() const { return survey_ ? &*survey_ : nullptr; }

  // Where nothing else is measured, ranks that never run together share no core.
  void amend(std::vector<RankPlace>& places, const Plan& plan) const;
  void run(const std::function<void()>& between_turns);

 private:
  std::optional<LinkCrew> crew_;
  std::optional<LinkSurvey> survey_;
};

}  // namespace fabmark

#pragma once

#include <mutex>

#include "measure/link_crew.hpp"

namespace fabmark {

// Rank 0's side of `links`: goes through the schedule, then measures the suspects alone.
class LinkSurvey {
 public:
  LinkSurvey(LinkCrew& crew, LinkSchedule schedule) : crew_(crew), schedule_(std::move(schedule)) {}

  // Whether some pair has to share a core even with no other at work.
  bool has_crowded_pair() const;

  // Calls `between_turns` where time spent harms no figure.
  void run(const std::function<void()>& between_turns);
  // Of the schedule; empty once all is done.
  std::optional<double> share_done() const { return share_done_; }

  // Adds what is known so far. Another thread may call it.
  void add_to(Result& result) const;

 private:
  std::vector<std::vector<Hop>> turns_for(const std::vector<Hop>& pairs) const;
  void measure_together(const std::vector<Hop>& hops);
  bool measure_alone(std::size_t position);
  std::optional<double> measure_one(LinkFigure figure, const Link& link);
  void note_error(const std::string& error);

  LinkCrew& crew_;
  LinkSchedule schedule_;
  std::optional<double> share_done_ = 0;

  mutable std::mutex mutex_;  // for changing what follows, and for reading it from another thread
  std::vector<Link> links_;
  std::vector<std::string> errors_;
};

}  // namespace fabmark

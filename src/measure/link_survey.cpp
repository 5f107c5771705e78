#include "measure/link_survey.hpp"

#include <algorithm>

#include "analysis/link_ranking.hpp"

namespace fabmark {

bool LinkSurvey::has_crowded_pair() const {
  for (int round = 0; round < schedule_.rounds(); ++round) {
    for (const Hop pair : schedule_.pairs_in(round)) {
      if (crew_.is_crowded({&pair, 1})) return true;
    }
  }
  return false;
}

void LinkSurvey::run(const std::function<void()>& between_turns) {
  for (int round = 0; round < schedule_.rounds(); ++round) {
    for (std::vector<Hop>& hops : turns_for(schedule_.pairs_in(round))) {
      measure_together(hops);
      for (Hop& hop : hops) std::swap(hop.from, hop.to);
      measure_together(hops);
      between_turns();
    }
    share_done_ = static_cast<double>(round + 1) / (schedule_.rounds() + 1);
  }

  // A suspect that is cleared makes room for another in the next pass.
  constexpr int kPasses = 3;
  constexpr int kConfirmations = 2;
  std::map<std::size_t, int> times_settled;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const std::size_t suspect : link_suspects(links_)) {
      if (times_settled[suspect] < kConfirmations && measure_alone(suspect)) ++times_settled[suspect];
      between_turns();
    }
  }
  crew_.dismiss();
  share_done_.reset();
}

// A whole round at once, unless its ranks would wait for each other's cores and so time the scheduler.
std::vector<std::vector<Hop>> LinkSurvey::turns_for(const std::vector<Hop>& pairs) const {
  if (!crew_.is_crowded(pairs)) return {pairs};
  std::vector<std::vector<Hop>> turns;
  for (const Hop pair : pairs) {
    const auto with_room = std::ranges::find_if(turns, [&](std::vector<Hop> turn) {
      turn.push_back(pair);
      return !crew_.is_crowded(turn);
    });
    (with_room != turns.end() ? *with_room : turns.emplace_back()).push_back(pair);
  }
  return turns;
}

// The figures take turns, so that no stream delays a ping.
void LinkSurvey::measure_together(const std::vector<Hop>& hops) {
  std::map<int, std::size_t> position_by_sender;
  for (const LinkFigure figure : {LinkFigure::latency, LinkFigure::bandwidth}) {
    crew_.measure(figure, hops, [&](Hop hop, std::optional<double> value, const std::string& error) {
      if (!value) return note_error(error);
      const std::scoped_lock lock(mutex_);
      const auto [entry, is_new] = position_by_sender.try_emplace(hop.from, links_.size());
      if (is_new) links_.push_back({hop.from, hop.to});
      set_figure(links_[entry->second], figure, *value);
    });
  }
}

// Keeps the better figure, since a disturbance can only slow a link. One that stays slow counts only if a
// usual link, measured next, is still that much better; otherwise all has slowed down. Returns whether it
// counts.
bool LinkSurvey::measure_alone(std::size_t position) {
  Link link = links_[position];
  bool counts = true;
  for (const LinkFigure figure : kLinkFigures) {
    const LinkRanking ranking(links_, figure);
    // A busy host can spoil pings many times over and halve a stream. A link far slower than that is dear to
    // measure, and needs no more proof.
    const bool is_plain = figure == LinkFigure::bandwidth && ranking.slowness(link) > 4;
    const int tries = is_plain ? 1 : figure == LinkFigure::latency ? 10 : 5;
    bool stands_out = false;
    for (int i = 0; i < tries && ranking.is_slow(link); ++i) {
      const std::optional<double> again = measure_one(figure, link);
      if (!again) return false;
      if (times_worse(figure, *again, ranking.value(link)) < 1) set_figure(link, figure, *again);
      if (!ranking.is_slow(link)) break;
      const std::optional<double> control = measure_one(figure, ranking.usual());
      stands_out = control && times_worse(figure, ranking.value(link), *control) >= slow_from(figure);
      if (!stands_out) break;
    }
    counts &= stands_out || !ranking.is_slow(link);
  }
  link.alone |= counts;
  const std::scoped_lock lock(mutex_);
  links_[position] = link;
  return counts;
}

std::optional<double> LinkSurvey::measure_one(LinkFigure figure, const Link& link) {
  std::optional<double> measured;
  crew_.measure(figure, {{link.from, link.to}},
                [&](Hop /*hop*/, std::optional<double> value, const std::string& error) {
                  measured = value;
                  if (!value) note_error(error);
                });
  return measured;
}

void LinkSurvey::note_error(const std::string& error) {
  const std::scoped_lock lock(mutex_);
  errors_.push_back(error);
}

void LinkSurvey::add_to(Result& result) const {
  const std::scoped_lock lock(mutex_);
  result.errors.insert(result.errors.end(), errors_.begin(), errors_.end());
  result.links = links_;
  std::ranges::sort(result.links, {}, [](const Link& link) { return std::pair(link.from, link.to); });
  const std::vector<Measurement> summary = link_summary(result.links, crew_.stream_bytes());
  result.measurements.insert(result.measurements.end(), summary.begin(), summary.end());
}

}  // namespace fabmark

#include "analysis/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/compare/changes.hpp"
#include "analysis/compare/link_series.hpp"
#include "analysis/compare/outcome.hpp"
#include "analysis/compare/regions.hpp"
#include "analysis/compare/verdicts.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

std::string describe_contents(const Contender& side) {
  std::vector<std::string> names;
  for (const auto& rows : by_series(side.launches.front()))
    names.push_back(describe(rows.front()->point.series));
  return names.empty() ? "no points" : first_few(names, ", ");
}

[[noreturn]] void reject_disjoint(const Contender& old_side, const Contender& new_side,
                                  const Matching& matching, const Rules& rules) {
  throw UsageError(
      "the two sides have no point in common. {} has {}; {} has {}.{}", old_side.label,
      describe_contents(old_side), new_side.label, describe_contents(new_side),
      matching.unmatched.empty()
          ? ""
          : fmt::format(" For example, {}.{}", matching.unmatched.front().message,
                        rules.is_axis_split
                            ? ""
                            : " To set two values of an axis against each other, use --between."));
}

bool is_worse(const MapRegion& a, const MapRegion& b) {
  if (a.verdict != b.verdict) return a.verdict == Verdict::slower;
  return a.verdict == Verdict::slower ? a.most_ratio > b.most_ratio : a.least_ratio < b.least_ratio;
}

void note_failures(const Contender& side, Comparison& comparison) {
  for (const Result& launch : side.launches) {
    if (launch.complete && launch.errors.empty()) continue;
    comparison.has_failed_launch = true;
    comparison.caveats.push_back(
        fmt::format("{} {}.", side.label,
                    launch.errors.empty() ? "is incomplete" : "has an error: " + launch.errors.front()));
    return;
  }
}

// The launches behind the best-measured point of the side that has fewer.
std::size_t count_repeats(const Matching& matching) {
  std::size_t most = 0;
  for (const MatchedSeries& series : matching.matched) {
    for (const MatchedPoint& point : series.points)
      most = std::max(most, std::min(point.old_readings.size(), point.new_readings.size()));
  }
  return most;
}

void note_weak_evidence(bool has_log, std::size_t repeats, Design design, Comparison& comparison) {
  const auto note = [&](std::string text) { comparison.caveats.push_back(std::move(text)); };
  if (repeats == 1 && design == Design::separate) {
    note(
        fmt::format("With one launch on a side, only a large change gets a "
                    "verdict{}. Give several files a side, or use fabmark ab.",
                    has_log ? ", and one launch cannot rule out the machine as its cause" : ""));
  } else if (has_log) {
    note("A log does not record the machine's state, which can outlast launches. Run the two sides in turn.");
  }
  const Cell* worst = nullptr;
  for (const Cell& cell : comparison.cells) {
    if (cell.verdict == Verdict::unsure &&
        cell.ratio > (worst != nullptr ? worst->ratio : 1 + comparison.threshold))
      worst = &cell;
  }
  if (worst != nullptr) {
    note(fmt::format("The worst unsure point is {}, which looks {}.", describe(worst->point),
                     describe_ratios(worst->ratio, worst->ratio)));
  }
  const auto of_means = std::count_if(comparison.cells.begin(), comparison.cells.end(),
                                      [](const Cell& cell) { return cell.of_rank_means; });
  if (of_means > 0)
    note(fmt::format("For {}, both sides are the mean over ranks, since a log has no slowest rank.",
                     counted(of_means, "point")));
}

void note_machine(const Conditions& conditions, std::size_t left_to_machine, Comparison& comparison) {
  if (left_to_machine > 0) {
    comparison.caveats.push_back(fmt::format(
        "The machine itself changed, by up to {:.1f}x without MPI. That can explain the difference at {}, so "
        "they are unsure and not put down to the library. fabmark ab tells the two apart.",
        std::max(conditions.slower_by, conditions.faster_by),
        counted(static_cast<std::int64_t>(left_to_machine), "point")));
  } else if (const double factor = std::max(conditions.slower_by, conditions.faster_by); factor > 1) {
    comparison.caveats.push_back(
        fmt::format("The machine itself changed, by up to {:.1f}x without MPI. That can cause or hide a "
                    "difference of that size.",
                    factor));
  }
  const auto left_out = std::count(conditions.old_kept.begin(), conditions.old_kept.end(), false) +
                        std::count(conditions.new_kept.begin(), conditions.new_kept.end(), false);
  if (left_out > 0) {
    comparison.caveats.push_back(fmt::format(
        "Left out: {} of {} launches, because the reference probe shows that the machine changed state.",
        left_out, conditions.old_kept.size() + conditions.new_kept.size()));
  }
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"same", "unsure", "slower", "faster"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string_view to_string(ComparisonOutcome outcome) {
  constexpr std::array kNames{"pass", "inconclusive", "failed", "slower"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

bool Comparison::has_regression() const {
  return std::ranges::contains(cells, Verdict::slower, &Cell::verdict);
}

Comparison compare(const Contender& old_side, const Contender& new_side, const Rules& rules) {
  if (rules.design != Design::separate && old_side.launches.size() != new_side.launches.size()) {
    throw UsageError("pairs need as many launches on each side, not {} and {}", old_side.launches.size(),
                     new_side.launches.size());
  }
  Matching matching = match(old_side, new_side, rules.is_axis_split);
  if (matching.matched.empty()) reject_disjoint(old_side, new_side, matching, rules);
  expand_link_series(old_side, new_side, matching);
  const Conditions conditions = conditions_of(old_side, new_side, rules.design);
  const Changes changes = changes_between(old_side, new_side);

  Comparison comparison{.old_label = old_side.label,
                        .new_label = new_side.label,
                        .threshold = rules.threshold,
                        .unmatched = std::move(matching.unmatched)};
  for (const auto* list : {&changes.list, &std::as_const(matching).changes, &conditions.changes}) {
    comparison.changes.insert(comparison.changes.end(), list->begin(), list->end());
  }
  std::size_t all_cells = 0;
  for (const MatchedSeries& series : matching.matched) all_cells += series.points.size();
  comparison.cells.reserve(all_cells);
  std::size_t left_to_machine = 0;
  for (const MatchedSeries& series : matching.matched) {
    Judged judged = judge(series, conditions, rules, all_cells);
    std::ranges::move(regions_in(judged.cells), std::back_inserter(comparison.regions));
    std::ranges::move(judged.cells, std::back_inserter(comparison.cells));
    left_to_machine += judged.left_to_machine;
  }
  std::ranges::stable_sort(comparison.regions, is_worse);

  note_failures(old_side, comparison);
  note_failures(new_side, comparison);
  note_machine(conditions, left_to_machine, comparison);
  if (changes.of_place && !comparison.regions.empty()) {
    comparison.caveats.emplace_back(
        "The hardware, or the ranks' place on it, differs. That may be the cause, and not the library.");
  }
  const bool has_log = !old_side.launches.front().method || !new_side.launches.front().method;
  note_weak_evidence(has_log, count_repeats(matching), rules.design, comparison);
  decide_outcome(comparison, rules.design);
  return comparison;
}

}  // namespace fabmark

#include "analysis/compare/outcome.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/regions.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

const Cell* find_worst_suspect(const Comparison& comparison) {
  const Cell* worst = nullptr;
  for (const Cell& cell : comparison.cells) {
    if (cell.is_suspect && (worst == nullptr || cell.ratio > worst->ratio)) worst = &cell;
  }
  return worst;
}

std::string_view get_advice(Design design) {
  if (design == Design::paired)
    return "run more pairs (fabmark ab with a longer --max-time), or raise --threshold";
  if (design == Design::same_launch) return "give the results of five or more launches";
  return "launch both sides in turn with fabmark ab, or give five or more interleaved launches a side";
}

}  // namespace

void decide_outcome(Comparison& comparison, Design design) {
  const auto count_cells = [&](Verdict verdict) {
    return std::ranges::count(comparison.cells, verdict, &Cell::verdict);
  };
  const std::ptrdiff_t unsure_count = count_cells(Verdict::unsure);
  std::ptrdiff_t old_only_count = 0;
  std::ptrdiff_t lost_count = 0;
  for (const Unmatched& points : comparison.unmatched) {
    if (points.in_old) old_only_count += std::ssize(points.sizes);
    if (points.in_old && points.is_requested_on_both) lost_count += std::ssize(points.sizes);
  }
  const bool is_mostly_undecided =
      2 * (unsure_count + lost_count) > std::ssize(comparison.cells) + lost_count;
  const Cell* const suspect = find_worst_suspect(comparison);

  std::string_view headline =
      unsure_count + old_only_count > 0 ? "No regression among the decided points" : "No regression";
  std::string explanation;
  comparison.outcome = ComparisonOutcome::pass;
  if (comparison.has_regression()) {
    comparison.outcome = ComparisonOutcome::slower;
    headline = "Slower";
  } else if (comparison.has_failed_launch) {
    comparison.outcome = ComparisonOutcome::failed;
    headline = "A launch failed or is incomplete";
  } else if (is_mostly_undecided || suspect != nullptr) {
    comparison.outcome = ComparisonOutcome::inconclusive;
    headline = "Inconclusive";
    if (!is_mostly_undecided)
      explanation = fmt::format(" {} looks {}.", describe(suspect->point),
                                describe_ratios(suspect->ratio, suspect->ratio));
    explanation += fmt::format(" To decide, {}.", is_mostly_undecided && lost_count > unsure_count
                                                      ? "measure the points that were not compared"
                                                      : get_advice(design));
  }
  comparison.summary = fmt::format(
      "{}: of {}, {} slower, {} faster, {} the same within {:g}% and {} unsure{}.{}", headline,
      counted(std::ssize(comparison.cells), "point"), count_cells(Verdict::slower),
      count_cells(Verdict::faster), count_cells(Verdict::same), 100 * comparison.threshold, unsure_count,
      old_only_count > 0 ? fmt::format("; {} not compared", counted(old_only_count, "old point")) : "",
      explanation);
}

}  // namespace fabmark

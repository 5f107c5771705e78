#include "analysis/compare/verdicts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/link_ranking.hpp"
#include "stats/trimmed.hpp"

namespace fabmark {
namespace {

// Launches that happen to agree exactly prove no more than launches with this standard deviation. A few
// launches often agree by chance, so it is higher for them. `launch_count` covers both sides.
constexpr std::size_t kMinLaunchesForSpread = 6;
double get_min_deviation(std::size_t launch_count) {
  if (launch_count >= kMinLaunchesForSpread) return 0.01;
  return launch_count == 5 ? 0.025 : launch_count == 4 ? 0.05 : 0.1;
}

// Sizes on each side whose spread stands in for launches that were not made.
constexpr std::size_t kNeighbours = 3;
constexpr int kMostBorrowedDegrees = 4;

// With no spread to go by, so many adjacent sizes must each change by so much.
struct LargeChange {
  std::size_t sizes;
  double factor;
};
constexpr std::array<LargeChange, 2> kLargeChanges{{{2, 2.0}, {3, 1.5}}};
constexpr double kEdgeOfLargeChange = 1.25;
constexpr std::array<LargeChange, 2> kChangesInOneLaunch{{{1, 1.5}, {2, 1.0}}};

// For a cell that no adjacent size supports: the factors from which it is a change, and from which it is a
// suspect that keeps the comparison from passing. Both apply to the gap between the sides' bounds.
struct SingleCellLimits {
  double change;
  double suspect;
};
// A ratio beyond this is a suspect however wide the bounds are.
constexpr double kSuspectRatio = 5;

SingleCellLimits get_single_cell_limits(const MatchedSeries& series, bool has_interval) {
  if (series.kind == SeriesKind::link_bandwidth) {
    // A fast link can be bound by its hosts, and then varies by almost 1.5x between equal runs.
    constexpr double kMinHostBoundMbPerS = 1000;
    const MatchedPoint& point = series.points.front();
    const bool is_fast =
        static_cast<double>(point.bytes) / point.old_readings.front().us > kMinHostBoundMbPerS;
    return {is_fast ? 1.75 : slow_from(LinkFigure::bandwidth), 1.25};
  }
  if (series.kind == SeriesKind::link_latency) return {3, 2};
  // Without an interval, a time can be the mean of a loop that one interruption inflated.
  if (series.points.size() <= 2) return {has_interval ? 3.0 : 5.0, 2};
  return {has_interval ? 10 : HUGE_VAL, kSuspectRatio};
}

// All on the scale of log(new / old).
struct Evidence {
  double old_level = 0;
  double shift = 0;
  double variance = 0;
  double weight = 0;  // the shift's variance over `variance`
  int degrees = 0;
  double rounding = 0;
  double least = 0;  // what any launch of one side and any of the other allow
  double most = 0;
  double max_distance = 0;  // between the time of any launch of one side and any of the other
  int stall_sign = 0;       // 1 if only the new side stalls, in most of its launches; -1 if only the old
  std::size_t launch_count = 0;
  SingleCellLimits limits{};
  std::optional<double> error;

  double towards(int sign) const { return sign * shift - rounding; }
  double gap_towards(int sign) const { return sign > 0 ? least : -most; }
  bool exceeds(int sign, double level, double tail) const {
    return error && towards(sign) - critical_t(degrees, tail) * *error > level;
  }
};

std::vector<Reading> kept_of(const std::vector<Reading>& readings, const std::vector<bool>& kept) {
  std::vector<Reading> chosen;
  std::ranges::copy_if(readings, std::back_inserter(chosen),
                       [&](const Reading& one) { return kept[one.launch]; });
  return chosen.empty() ? readings : chosen;
}

Trimmed level_of(const std::vector<Reading>& readings) {
  std::vector<double> logs;
  logs.reserve(readings.size());
  for (const Reading& one : readings) logs.push_back(std::log(one.us));
  return trimmed(std::move(logs));
}

// The lowest and highest time that the readings allow, and their mean rounding.
Reading envelope_of(const std::vector<Reading>& readings) {
  Reading all{.low_us = HUGE_VAL, .has_interval = true};
  for (const Reading& one : readings) {
    all.low_us = std::min(all.low_us, one.low_us);
    all.high_us = std::max(all.high_us, one.high_us);
    all.has_interval &= one.has_interval;
    all.rounding += one.rounding / static_cast<double>(readings.size());
  }
  return all;
}

std::vector<double> shifts_within_pairs(const std::vector<Reading>& olds, const std::vector<Reading>& news) {
  std::vector<double> shifts;
  auto other = news.begin();
  for (const Reading& one : olds) {
    while (other != news.end() && other->launch < one.launch) ++other;
    if (other != news.end() && other->launch == one.launch) shifts.push_back(std::log(other->us / one.us));
  }
  return shifts;
}

double compute_max_distance(const std::vector<Reading>& olds, const std::vector<Reading>& news) {
  const auto [old_min, old_max] = std::ranges::minmax(olds, {}, &Reading::us);
  const auto [new_min, new_max] = std::ranges::minmax(news, {}, &Reading::us);
  return std::log(std::max(new_max.us / old_min.us, old_max.us / new_min.us));
}

int get_stall_sign(const std::vector<Reading>& olds, const std::vector<Reading>& news) {
  const auto old_count = std::ranges::count(olds, true, &Reading::has_stalls);
  const auto new_count = std::ranges::count(news, true, &Reading::has_stalls);
  if (old_count == 0 && 2 * new_count > std::ssize(news)) return 1;
  return new_count == 0 && 2 * old_count > std::ssize(olds) ? -1 : 0;
}

Evidence evidence_of(const MatchedSeries& series, const MatchedPoint& point, const Conditions& conditions,
                     Design design) {
  const std::vector<Reading> olds = kept_of(point.old_readings, conditions.old_kept);
  const std::vector<Reading> news = kept_of(point.new_readings, conditions.new_kept);
  const Trimmed before = level_of(olds);
  const Reading old_range = envelope_of(olds);
  const Reading new_range = envelope_of(news);
  Evidence evidence{
      .old_level = before.mean,
      .rounding = std::log1p(old_range.rounding + new_range.rounding),
      .least = std::log(new_range.low_us / old_range.high_us),
      .most = std::log(new_range.high_us / old_range.low_us),
      .max_distance = compute_max_distance(olds, news),
      .stall_sign = get_stall_sign(olds, news),
      .launch_count = olds.size() + news.size(),
      .limits = get_single_cell_limits(series, old_range.has_interval && new_range.has_interval)};

  if (auto shifts = design == Design::separate ? std::vector<double>() : shifts_within_pairs(olds, news);
      !shifts.empty()) {
    const Trimmed shift = trimmed(std::move(shifts));
    evidence.shift = shift.mean;
    evidence.variance = shift.variance;
    evidence.weight = 1.0 / shift.count;
    evidence.degrees = shift.degrees();
    return evidence;
  }
  const Trimmed after = level_of(news);
  evidence.shift = after.mean - before.mean;
  evidence.weight = 1.0 / before.count + 1.0 / after.count;
  evidence.degrees = before.degrees() + after.degrees();
  if (evidence.degrees == 0) return evidence;
  // Pooled, unless the side with fewer launches is the more variable.
  evidence.variance =
      std::max((before.variance * before.degrees() + after.variance * after.degrees()) / evidence.degrees,
               (before.variance / before.count + after.variance / after.count) / evidence.weight);
  return evidence;
}

// A few launches can agree by luck at one size, but hardly at its neighbours too.
void estimate_errors(std::vector<Evidence>& curve) {
  const std::vector<Evidence> own = curve;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i].degrees == 0) continue;
    double sum = 0;
    int count = 0;
    for (std::size_t j = i - std::min(i, kNeighbours); j < std::min(own.size(), i + kNeighbours + 1); ++j) {
      if (j == i || own[j].degrees == 0) continue;
      sum += own[j].variance;
      ++count;
    }
    const int borrowed = std::min(count, kMostBorrowedDegrees);
    curve[i].degrees += borrowed;
    const double blended =
        (own[i].variance * own[i].degrees + sum / std::max(count, 1) * borrowed) / curve[i].degrees;
    const double min_deviation = get_min_deviation(own[i].launch_count);
    curve[i].error =
        std::sqrt(own[i].weight * std::max({own[i].variance, blended, min_deviation * min_deviation}));
  }
}

void mark_large_changes(const std::vector<Evidence>& curve, int sign, double least, LargeChange rule,
                        std::vector<bool>& changed) {
  std::size_t run = 0;
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const bool is_large = curve[i].gap_towards(sign) > least;
    run = is_large ? run + 1 : 0;
    if (run < rule.sizes) continue;
    for (std::size_t j = i + 1 - rule.sizes; j <= i; ++j) changed[j] = true;
  }
}

// The cells that changed towards `sign` by more than the machine's `allowance`.
std::vector<bool> find_changes(const std::vector<Evidence>& curve, int sign, double allowance,
                               const Rules& rules, double tail) {
  const double threshold = std::log1p(rules.threshold);
  const auto beyond = [&](double factor) { return std::max(threshold + allowance, std::log(factor)); };
  const auto is_shown = [&](const Evidence& one, double chance) {
    return one.towards(sign) > threshold + allowance && one.exceeds(sign, allowance, chance);
  };
  std::vector<bool> changed(curve.size());
  for (std::size_t i = 0; i < curve.size(); ++i)
    changed[i] = is_shown(curve[i], tail) || curve[i].gap_towards(sign) > beyond(curve[i].limits.change);
  // A stall has recurred within its launch, with the ranks on their CPUs, so the machine's state is no cause.
  for (std::size_t i = 0; i < curve.size(); ++i)
    changed[i] = changed[i] || (curve[i].stall_sign == sign && curve[i].towards(sign) > threshold);
  const bool one_launch = rules.design == Design::same_launch;
  for (const LargeChange& rule : one_launch ? kChangesInOneLaunch : kLargeChanges) {
    mark_large_changes(curve, sign, beyond(rule.factor), rule, changed);
  }

  // Next to a change, a cell is no longer one among hundreds.
  constexpr double kTailAtEdge = 0.005;
  const auto joins = [&](const Evidence& one) {
    return is_shown(one, kTailAtEdge) || one.gap_towards(sign) > beyond(kEdgeOfLargeChange);
  };
  for (std::size_t i = 1; i < curve.size(); ++i)
    changed[i] = changed[i] || (changed[i - 1] && joins(curve[i]));
  for (std::size_t i = curve.size() - 1; i-- > 0;)
    changed[i] = changed[i] || (changed[i + 1] && joins(curve[i]));
  return changed;
}

Cell unchanged_cell(const Evidence& evidence, const Rules& rules) {
  Cell cell{.old_us = std::exp(evidence.old_level),
            .new_us = std::exp(evidence.old_level + evidence.shift),
            .ratio = std::exp(evidence.shift)};
  const double size = std::abs(evidence.shift) - evidence.rounding;
  const double margin = evidence.error ? critical_t(evidence.degrees, 0.025) * *evidence.error : 0;
  if (evidence.error) {
    const double factor = std::exp(margin + evidence.rounding);
    cell.interval = Interval{cell.ratio / factor, cell.ratio * factor};
  }
  // The interval of a few launches is wide however well they agree, so their range may replace it.
  const double max_size = evidence.launch_count < kMinLaunchesForSpread
                              ? std::min(size + margin, evidence.max_distance - evidence.rounding)
                              : size + margin;
  const bool is_same = size <= std::log1p(rules.threshold) && max_size <= std::log1p(2 * rules.threshold);
  cell.verdict = is_same ? Verdict::same : Verdict::unsure;
  return cell;
}

bool looks_much_slower(const Evidence& evidence, const Rules& rules) {
  return evidence.towards(1) > std::log1p(rules.threshold) &&
         (evidence.gap_towards(1) > std::log(evidence.limits.suspect) ||
          evidence.towards(1) > std::log(kSuspectRatio));
}

// The fraction of a time that the machine's state can affect. A link that is far slower than memory is bound
// by the network: the host's part is at most the time of a few memory copies of the message.
double estimate_machine_fraction(const MatchedSeries& series, const Cell& cell,
                                 const Conditions& conditions) {
  constexpr double kMaxCopiesPerMessage = 10;
  if (series.kind != SeriesKind::link_bandwidth || conditions.min_copy_mb_s <= 0) return 1;
  const double copy_us = static_cast<double>(cell.point.bytes) / conditions.min_copy_mb_s;
  return std::min(1.0, kMaxCopiesPerMessage * copy_us / std::min(cell.old_us, cell.new_us));
}

}  // namespace

Judged judge(const MatchedSeries& series, const Conditions& conditions, const Rules& rules,
             std::size_t all_cells) {
  std::vector<Evidence> curve;
  curve.reserve(series.points.size());
  for (const MatchedPoint& point : series.points)
    curve.push_back(evidence_of(series, point, conditions, rules.design));
  estimate_errors(curve);

  Judged judged;
  for (std::size_t i = 0; i < curve.size(); ++i) {
    Cell& cell = judged.cells.emplace_back(unchanged_cell(curve[i], rules));
    cell.point = {series.series, series.points[i].bytes};
    cell.of_rank_means = series.points[i].of_rank_means;
    cell.of_means = series.points[i].of_means;
  }
  const double tail = rules.false_alarm_rate / 2 / static_cast<double>(all_cells);
  const double machine_fraction = estimate_machine_fraction(series, judged.cells.front(), conditions);
  for (const int sign : {1, -1}) {
    const double allowance =
        std::log1p(machine_fraction * ((sign > 0 ? conditions.slower_by : conditions.faster_by) - 1));
    const std::vector<bool> changed = find_changes(curve, sign, allowance, rules, tail);
    const std::vector<bool> on_same_machine =
        allowance > 0 ? find_changes(curve, sign, 0, rules, tail) : changed;
    for (std::size_t i = 0; i < curve.size(); ++i) {
      if (changed[i]) judged.cells[i].verdict = sign > 0 ? Verdict::slower : Verdict::faster;
      if (on_same_machine[i] && !changed[i]) ++judged.left_to_machine;
      if (sign > 0 && !changed[i])
        judged.cells[i].is_suspect = on_same_machine[i] || looks_much_slower(curve[i], rules);
    }
  }
  return judged;
}

}  // namespace fabmark

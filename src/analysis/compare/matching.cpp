#include "analysis/compare/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/text.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

struct Sighting {
  std::size_t launch;
  const Measurement* measurement;
};
using Sightings = std::vector<Sighting>;

// All that one side has of a series.
struct SideCurve {
  Series series;
  bool from_log;
  std::map<std::uint64_t, Sightings> sizes;
  SideCurve* partner = nullptr;
  bool ambiguous = false;
};

std::vector<SideCurve> curves_of(const Contender& side) {
  std::vector<SideCurve> curves;
  std::map<Series, std::size_t> position;
  for (std::size_t launch = 0; launch < side.launches.size(); ++launch) {
    for (const auto& rows : by_series(side.launches[launch])) {
      const auto [entry, is_new] = position.try_emplace(rows.front()->point.series, curves.size());
      if (is_new) curves.push_back({entry->first, !side.launches[launch].method});
      for (const Measurement* row : rows)
        curves[entry->second].sizes[row->point.bytes].push_back({launch, row});
    }
  }
  return curves;
}

// The values of each variant axis, by benchmark and axis.
using VariantValues = std::map<std::pair<std::string, std::string>, std::set<std::string>>;

VariantValues collect_variant_values(const std::vector<SideCurve>& curves) {
  VariantValues values;
  for (const SideCurve& curve : curves) {
    for (const auto& [axis, value] : curve.series.variant)
      values[{curve.series.benchmark, axis}].insert(value);
  }
  return values;
}

// Replaces each of `curves` by one copy for each of `others` that differs from it only in axes that one side
// lacks. A log's curves stay as they are, because an axis that a log omits is unknown and not absent.
std::vector<SideCurve> expand_variants(const std::vector<SideCurve>& curves,
                                       const std::vector<SideCurve>& others) {
  const VariantValues own_axes = collect_variant_values(curves);
  const VariantValues other_axes = collect_variant_values(others);
  const auto keep_shared_axes = [&](Series series) {
    std::erase_if(series.variant, [&](const auto& axis) {
      const std::pair key(series.benchmark, axis.first);
      return !own_axes.contains(key) || !other_axes.contains(key);
    });
    return series;
  };
  std::map<Series, std::vector<const Series*>> counterparts;
  for (const SideCurve& other : others) counterparts[keep_shared_axes(other.series)].push_back(&other.series);
  std::vector<SideCurve> expanded;
  for (const SideCurve& curve : curves) {
    const auto found = counterparts.find(keep_shared_axes(curve.series));
    if (curve.from_log || found == counterparts.end()) {
      expanded.push_back(curve);
      continue;
    }
    for (const Series* counterpart : found->second)
      expanded.emplace_back(curve).series.variant.insert_range(counterpart->variant);
  }
  return expanded;
}

// Lists each variant axis of `curves` that `others` lack, since the matched series' names do not show it.
void note_one_sided_axes(const std::vector<SideCurve>& curves, const std::vector<SideCurve>& others,
                         bool in_old, Matching& matching) {
  const VariantValues other_axes = collect_variant_values(others);
  std::map<std::string, std::set<std::string>> one_sided;
  for (const auto& [key, values] : collect_variant_values(curves)) {
    const auto is_counterpart = [&](const SideCurve& other) {
      return !other.from_log && other.series.benchmark == key.first;
    };
    if (!other_axes.contains(key) && std::ranges::any_of(others, is_counterpart))
      one_sided[key.second].insert_range(values);
  }
  for (const auto& [axis, values] : one_sided) {
    Change& change =
        matching.changes.emplace_back(axis, "(not set)", first_few({values.begin(), values.end()}, ", "));
    if (in_old) std::swap(change.old_value, change.new_value);
  }
}

// In a log, an axis that is left out is unknown. In fabmark's own file it is at its default.
bool variants_fit(const SideCurve& one, const SideCurve& other) {
  return std::ranges::all_of(one.series.variant, [&](const auto& axis) {
    const auto found = other.series.variant.find(axis.first);
    return found == other.series.variant.end() ? other.from_log : found->second == axis.second;
  });
}

bool may_be_same(const SideCurve& first, const SideCurve& second) {
  const auto fit = [](const std::string& x, const std::string& y) {
    return x.empty() || y.empty() || x == y;
  };
  const Series& a = first.series;
  const Series& b = second.series;
  return a.benchmark == b.benchmark && fit(a.layer, b.layer) && fit(a.mode, b.mode) &&
         fit(a.memory, b.memory) && fit(a.buffers, b.buffers) &&
         (!a.ranks || !b.ranks || a.ranks == b.ranks) && a.streams == b.streams &&
         variants_fit(first, second) && variants_fit(second, first);
}

std::vector<SideCurve*> candidates(const SideCurve& curve, std::vector<SideCurve>& others) {
  std::vector<SideCurve*> found;
  for (SideCurve& other : others) {
    if (other.partner == nullptr && may_be_same(curve, other)) found.push_back(&other);
  }
  return found;
}

// Equal series first; then those that what is unknown lets fit in one way only.
void find_partners(std::vector<SideCurve>& olds, std::vector<SideCurve>& news) {
  const auto join = [](SideCurve& a, SideCurve& b) {
    a.partner = &b;
    b.partner = &a;
  };
  std::map<Series, SideCurve*> by_key;
  for (SideCurve& curve : news) by_key[curve.series] = &curve;
  for (SideCurve& curve : olds) {
    if (const auto found = by_key.find(curve.series); found != by_key.end()) join(curve, *found->second);
  }
  for (SideCurve& curve : olds) {
    if (curve.partner != nullptr) continue;
    const std::vector<SideCurve*> found = candidates(curve, news);
    if (found.size() == 1 && candidates(*found.front(), olds).size() == 1) {
      join(curve, *found.front());
    } else {
      curve.ambiguous = !found.empty();
      for (SideCurve* other : found) other->ambiguous = true;
    }
  }
}

Series all_known_of(Series series, const Series& other) {
  for (const auto axis : {&Series::layer, &Series::mode, &Series::memory, &Series::buffers}) {
    if ((series.*axis).empty()) series.*axis = other.*axis;
  }
  if (!series.ranks) series.ranks = other.ranks;
  series.variant.insert(other.variant.begin(), other.variant.end());
  return series;
}

std::vector<Reading> readings_of(const Sightings& sightings, bool rank_means) {
  std::vector<Reading> readings;
  for (const auto& [launch, m] : sightings) {
    const double us = (rank_means ? m->time_rank_mean_us : m->time_us).value_or(0);
    if (!m->ok() || us <= 0) continue;
    // The mean over ranks is taken to be as sure as the time.
    const double time = m->time_us.value_or(0) > 0 ? m->time_us.value_or(0) : us;
    const double rounding = m->rounding.value_or(0);
    readings.push_back({launch, us, us * m->time_low_us.value_or(time) / time * (1 - rounding),
                        us * m->time_high_us.value_or(time) / time * (1 + rounding), rounding,
                        m->time_low_us && m->time_high_us});
  }
  return readings;
}

bool has_recurring_stalls(const Sighting& sighting) {
  return sighting.measurement->stall && sighting.measurement->stall->is_recurring();
}

// A log's time is a mean already. A mean has no interval, and gets bounds as wide as its usual error.
std::vector<Reading> collect_mean_readings(const Sightings& sightings) {
  constexpr double kMeanError = 1.2;
  std::vector<Reading> readings;
  for (const Sighting& sighting : sightings) {
    const Measurement& point = *sighting.measurement;
    const double mean_us = point.time_mean_us.value_or(point.time_us.value_or(0));
    if (!point.ok() || mean_us <= 0) continue;
    readings.push_back({.launch = sighting.launch,
                        .us = mean_us,
                        .low_us = mean_us / kMeanError,
                        .high_us = mean_us * kMeanError,
                        .rounding = point.rounding.value_or(0),
                        .has_stalls = has_recurring_stalls(sighting)});
  }
  return readings;
}

// The slowest rank's times, unless the means over ranks let more launches take part.
std::optional<MatchedPoint> like_with_like(std::uint64_t bytes, const Sightings& olds,
                                           const Sightings& news) {
  const auto count = [](const MatchedPoint& point) {
    return point.old_readings.size() * point.new_readings.size();
  };
  MatchedPoint best{bytes, false, readings_of(olds, false), readings_of(news, false)};
  // A median hides stalls.
  if (std::ranges::any_of(olds, has_recurring_stalls) || std::ranges::any_of(news, has_recurring_stalls))
    best = {bytes, false, collect_mean_readings(olds), collect_mean_readings(news), true};
  if (count(best) < olds.size() * news.size()) {
    MatchedPoint means{bytes, true, readings_of(olds, true), readings_of(news, true)};
    if (count(means) > count(best)) best = std::move(means);
  }
  return count(best) > 0 ? std::optional(std::move(best)) : std::nullopt;
}

bool has_figure(const Sightings& sightings) {
  return std::ranges::any_of(sightings, [](const Sighting& one) { return one.measurement->ok(); });
}

std::string why_unmatched(const SideCurve& curve, std::uint64_t bytes, bool in_old) {
  std::string only = fmt::format("only in the {} results", in_old ? "old" : "new");
  if (curve.partner == nullptr) {
    return curve.ambiguous ? only + ", as a log leaves open which series it is (try --ranks)" : only;
  }
  const auto other = curve.partner->sizes.find(bytes);
  if (other == curve.partner->sizes.end()) return only;
  if (has_figure(other->second)) {
    return in_old ? "the slowest rank's time on one side, and the mean over ranks on the other" : "";
  }
  return fmt::format("{} (the {} ones have \"{}\")", only, in_old ? "new" : "old",
                     other->second.front().measurement->status);
}

void list_unmatched(const SideCurve& curve, const std::set<std::uint64_t>& matched, bool in_old,
                    Matching& into) {
  std::map<std::string, std::vector<std::uint64_t>> by_reason;
  for (const auto& [bytes, sightings] : curve.sizes) {
    if (!matched.contains(bytes) && has_figure(sightings))
      by_reason[why_unmatched(curve, bytes, in_old)].push_back(bytes);
  }
  by_reason.erase("");
  for (const auto& [reason, sizes] : by_reason) {
    const bool is_requested_on_both =
        curve.partner != nullptr && curve.partner->sizes.contains(sizes.front());
    into.unmatched.push_back(
        {curve.series, sizes, in_old,
         fmt::format("{} at {}: {}", describe(curve.series), describe_sizes(sizes), reason),
         is_requested_on_both});
  }
}

// Lists each difference once, where it is first seen.
void note_how_measured(const Measurement& before, const Measurement& after, Matching& into) {
  const auto note = [&](std::string_view what, const auto& old_value, const auto& new_value) {
    const auto is_noted = [&](const Change& change) { return change.what.starts_with(what); };
    if (old_value == new_value || std::any_of(into.changes.begin(), into.changes.end(), is_noted)) return;
    into.changes.push_back({fmt::format("{} of {}", what, describe(after.point)), fmt::to_string(old_value),
                            fmt::to_string(new_value)});
  };
  if (before.window && after.window) note("window", *before.window, *after.window);
  if (before.hosts && after.hosts) note("hosts", *before.hosts, *after.hosts);
  if (!before.start.empty() && !after.start.empty()) note("start", before.start, after.start);
}

std::set<std::uint64_t> match_points(const SideCurve& old_curve, const SideCurve& new_curve, Matching& into) {
  MatchedSeries both{all_known_of(old_curve.series, new_curve.series)};
  std::set<std::uint64_t> matched;
  for (const auto& [bytes, olds] : old_curve.sizes) {
    const auto news = new_curve.sizes.find(bytes);
    if (news == new_curve.sizes.end()) continue;
    if (auto point = like_with_like(bytes, olds, news->second)) {
      both.points.push_back(std::move(*point));
      matched.insert(matched.end(), bytes);
      note_how_measured(*olds.front().measurement, *news->second.front().measurement, into);
    }
  }
  if (!matched.empty()) into.matched.push_back(std::move(both));
  return matched;
}

}  // namespace

Matching match(const Contender& old_side, const Contender& new_side, bool is_axis_split) {
  std::vector<SideCurve> olds = curves_of(old_side);
  std::vector<SideCurve> news = curves_of(new_side);
  Matching matching;
  if (is_axis_split) {
    note_one_sided_axes(olds, news, true, matching);
    note_one_sided_axes(news, olds, false, matching);
    std::tie(olds, news) = std::pair(expand_variants(olds, news), expand_variants(news, olds));
  }
  find_partners(olds, news);
  for (const SideCurve& curve : olds) {
    const auto matched =
        curve.partner != nullptr ? match_points(curve, *curve.partner, matching) : std::set<std::uint64_t>();
    list_unmatched(curve, matched, true, matching);
    if (curve.partner != nullptr) list_unmatched(*curve.partner, matched, false, matching);
  }
  for (const SideCurve& curve : news) {
    if (curve.partner == nullptr) list_unmatched(curve, {}, false, matching);
  }
  return matching;
}

}  // namespace fabmark

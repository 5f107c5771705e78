#include "render/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/findings.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "render/series_names.hpp"

namespace fabmark {
namespace {

constexpr std::size_t kMostSeriesInChart = 8;
constexpr std::size_t kMostCurvesInChart = 12;

using Repeats = std::vector<const Measurement*>;
using Sweep = std::map<std::uint64_t, Repeats>;
using SweepsBySource = std::map<std::size_t, Sweep>;
using SweepsBySeries = std::map<Series, SweepsBySource>;

// A log axis has no place for zero, and nothing that is measured lies outside these bounds.
bool is_drawable(const std::optional<double>& value) { return value && *value > 1e-9 && *value < 1e15; }

bool any_in(const Sweep& sweep, bool (*holds)(const Measurement&)) {
  return std::ranges::any_of(sweep, [&](const auto& size) {
    return std::any_of(size.second.begin(), size.second.end(), [&](auto* m) { return m->ok() && holds(*m); });
  });
}

bool has_only_rank_mean(const Measurement& m) { return !m.time_us && m.time_rank_mean_us; }
bool has_no_rank_mean(const Measurement& m) { return m.time_us && !m.time_rank_mean_us; }
bool has_bus_bandwidth(const Measurement& m) { return m.bus_bandwidth_mb_s.has_value(); }

std::optional<Interval> band_of_launch(const Measurement& m, Quantity quantity) {
  const Interval time{m.time_low_us.value_or(0), m.time_high_us.value_or(0)};
  if (!is_drawable(m.time_us) || !is_drawable(time.low) || !is_drawable(time.high)) return {};
  if (quantity == Quantity::latency) return time;
  const double bytes = m.bandwidth_mb_s.value_or(0) * m.time_us.value_or(0);
  return Interval{bytes / time.high, bytes / time.low};
}

std::vector<ChartPoint> points_of(const Sweep& sweep, Quantity quantity, bool of_rank_means) {
  const bool is_rank_mean = quantity == Quantity::latency && of_rank_means;
  const auto time = is_rank_mean ? &Measurement::time_rank_mean_us : &Measurement::time_us;
  const auto figure = quantity == Quantity::latency ? time : &Measurement::bandwidth_mb_s;
  std::vector<ChartPoint> points;
  bool joined = false;
  for (const auto& [bytes, repeats] : sweep) {
    std::vector<double> values;
    std::optional<Interval> band;
    for (const Measurement* m : repeats) {
      if (!m->ok() || !is_drawable(m->*figure)) continue;
      values.push_back((m->*figure).value_or(0));
      if (!is_rank_mean) band = band_of_launch(*m, quantity);
    }
    if (values.size() > 1) {
      const auto [least, most] = std::ranges::minmax_element(values);
      band = median_interval(values).value_or(Interval{*least, *most});
    }
    if (!values.empty()) points.push_back({bytes, median(values), band, joined});
    joined = !values.empty() && bytes > 0;
  }
  return points;
}

void note_missing(const Sweep& sweep, const std::string& label, std::vector<std::string>& sentences) {
  std::map<std::string, std::vector<std::uint64_t>> by_cause;
  for (const auto& [bytes, repeats] : sweep) {
    const auto failed = std::ranges::find_if(repeats, [](auto* m) { return !m->ok(); });
    if (failed != repeats.end()) {
      const bool all = std::ranges::none_of(repeats, [](auto* m) { return m->ok(); });
      by_cause[(*failed)->status + (all ? "" : " (in some launches)")].push_back(bytes);
    } else if (std::ranges::none_of(repeats, [](auto* m) {
                 return is_drawable(m->time_us) || is_drawable(m->time_rank_mean_us) ||
                        is_drawable(m->bandwidth_mb_s);
               })) {
      by_cause["zero or out of range"].push_back(bytes);
    }
  }
  for (const auto& [cause, sizes] : by_cause) {
    sentences.push_back(fmt::format("No figure{}{} at {}: {}", label.empty() ? "" : " for ", label,
                                    describe_sizes(sizes), cause));
  }
}

std::string with_comma(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : ", ") + second;
}

ChartPair plan_pair(std::span<const Series> members, const SweepsBySeries& sweeps,
                    std::span<const Contender> sources) {
  std::size_t curves = 0;
  std::set<std::size_t> sources_present;
  bool some_lack_slowest = false;
  bool some_lack_mean = false;
  for (const Series& series : members) {
    for (const auto& [source, sweep] : sweeps.at(series)) {
      ++curves;
      sources_present.insert(source);
      some_lack_slowest |= any_in(sweep, has_only_rank_mean);
      some_lack_mean |= any_in(sweep, has_no_rank_mean);
    }
  }
  // Like is drawn beside like where the files allow it; elsewhere each curve says what it is.
  const bool all_rank_means = some_lack_slowest && !some_lack_mean;
  const bool colour_by_source = curves == sources_present.size();

  const SeriesNames names = name_apart(members);
  ChartPair pair{members.front().benchmark,
                 {names.shared, Quantity::latency, all_rank_means},
                 {names.shared, Quantity::bandwidth}};
  for (std::size_t member = 0; member < members.size(); ++member) {
    for (const auto& [source, sweep] : sweeps.at(members[member])) {
      const std::string label =
          with_comma(sources.size() > 1 ? sources[source].label : "", names.own[member]);
      const bool only_rank_means = any_in(sweep, has_only_rank_mean);
      for (Chart* chart : {&pair.latency, &pair.bandwidth}) {
        Curve curve{with_comma(label, only_rank_means && !chart->of_rank_means ? "mean over ranks" : ""),
                    colour_by_source ? source : member, sources.size() > 1 ? source : member,
                    points_of(sweep, chart->quantity, only_rank_means || all_rank_means)};
        if (!curve.points.empty()) chart->curves.push_back(std::move(curve));
      }
      pair.bandwidth.of_collective |= any_in(sweep, has_bus_bandwidth);
      note_missing(sweep, label, pair.missing);
    }
  }
  return pair;
}

// Of each source's first launch; repeats would say the same.
std::vector<CurveMark> marks_of(std::span<const Contender> sources) {
  std::vector<CurveMark> marks;
  for (const Contender& source : sources) {
    if (source.launches.empty()) continue;
    for (Finding& finding : find_all(source.launches.front())) {
      if (finding.mark) marks.push_back(std::move(*finding.mark));
    }
  }
  return marks;
}

std::vector<ChartMark> marks_for(std::span<const Series> members, const std::vector<CurveMark>& all) {
  constexpr std::size_t kMostMarks = 4;
  std::vector<ChartMark> marks;
  for (const CurveMark& mark : all) {
    const bool is_new = !std::ranges::contains(marks, mark.bytes, &ChartMark::bytes);
    if (is_new && marks.size() < kMostMarks &&
        std::ranges::find_first_of(mark.series, members) != mark.series.end()) {
      marks.push_back({mark.bytes, mark.label});
    }
  }
  return marks;
}

// Too many series are parted by rank count first, so that layers and memories stay side by side.
std::vector<std::vector<Series>> share_out(const std::vector<Series>& all, std::size_t most) {
  std::map<std::optional<int>, std::vector<Series>> by_ranks;
  for (const Series& series : all) by_ranks[series.ranks].push_back(series);
  if (all.size() <= most || by_ranks.size() == all.size()) by_ranks = {{std::nullopt, all}};

  std::vector<std::vector<Series>> groups;
  for (const auto& [ranks, members] : by_ranks) {
    const std::size_t parts = (members.size() + most - 1) / most;
    for (std::size_t part = 0; part < parts; ++part) {
      groups.emplace_back(members.begin() + part * members.size() / parts,
                          members.begin() + (part + 1) * members.size() / parts);
    }
  }
  return groups;
}

}  // namespace

std::string_view Chart::axis_label() const {
  if (quantity == Quantity::bandwidth) return of_collective ? "Algorithm bandwidth" : "Bandwidth";
  return of_rank_means ? "Time, mean over ranks" : "Time";
}

const Chart& ChartPair::chart_of(std::optional<Quantity> quantity) const {
  if (quantity) return *quantity == Quantity::latency ? latency : bandwidth;
  const bool is_about_bandwidth = benchmark.contains("bandwidth") && !bandwidth.curves.empty();
  return is_about_bandwidth || latency.curves.empty() ? bandwidth : latency;
}

std::vector<ChartPair> plan_charts(std::span<const Contender> sources) {
  std::vector<std::string> in_order;
  std::map<std::string, SweepsBySeries> benchmarks;
  for (std::size_t source = 0; source < sources.size(); ++source) {
    for (const Result& launch : sources[source].launches) {
      for (const Measurement& m : launch.measurements) {
        const auto [entry, is_new] = benchmarks.try_emplace(m.point.series.benchmark);
        if (is_new) in_order.push_back(entry->first);
        entry->second[m.point.series][source][m.point.bytes].push_back(&m);
      }
    }
  }

  const std::vector<CurveMark> marks = marks_of(sources);
  std::vector<ChartPair> pairs;
  for (const std::string& benchmark : in_order) {
    const SweepsBySeries& sweeps = benchmarks.at(benchmark);
    std::vector<Series> all;
    std::size_t curves_a_series = 1;
    for (const auto& [series, by_source] : sweeps) {
      all.push_back(series);
      curves_a_series = std::max(curves_a_series, by_source.size());
    }
    const std::size_t most =
        std::clamp<std::size_t>(kMostCurvesInChart / curves_a_series, 1, kMostSeriesInChart);
    for (const auto& members : share_out(all, most)) {
      ChartPair& pair = pairs.emplace_back(plan_pair(members, sweeps, sources));
      pair.latency.marks = pair.bandwidth.marks = marks_for(members, marks);
    }
  }
  return pairs;
}

std::string explain_bands(std::span<const Contender> sources) {
  bool within_launch = false;
  bool across_launches = false;
  for (const Contender& source : sources) {
    across_launches |= source.launches.size() > 1;
    if (source.launches.size() != 1) continue;
    for (const Measurement& m : source.launches.front().measurements)
      within_launch |= m.time_low_us.has_value();
  }
  std::string text;
  if (within_launch) text += "For one launch, a band is the 95% interval of the median within that launch. ";
  if (across_launches) {
    text += fmt::format(
        "For repeated launches, the line is their median and the band its 95% interval, or their range if "
        "they "
        "are fewer than {}.",
        kFewestForInterval);
  }
  return std::string(trim(text));
}

std::string format_value(Quantity quantity, double value) {
  return quantity == Quantity::latency ? format_time(value) : format_bandwidth(value);
}

}  // namespace fabmark

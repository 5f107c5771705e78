#include "analysis/compare/link_series.hpp"

#include <algorithm>
#include <set>

#include "analysis/link_faults.hpp"

namespace fabmark {
namespace {

// Sender and receiver, by host name. An empty name matches every host.
using LinkSelector = std::pair<std::string, std::string>;

std::string describe_selector(const LinkSelector& selector) {
  const auto& [sender, receiver] = selector;
  if (receiver.empty()) return sender + " sending";
  return sender.empty() ? receiver + " receiving" : sender + " to " + receiver;
}

// One metric of one launch's links, as times in microseconds.
class LinkTimes {
 public:
  LinkTimes(const Result& launch, std::uint64_t bytes) {
    const bool is_latency = bytes == kLinkPingBytes;
    const LinkRanking ranking(launch.links, is_latency ? LinkFigure::latency : LinkFigure::bandwidth);
    if (ranking.all().empty()) return;
    const auto get_time = [&](const Link& link) {
      return is_latency ? ranking.value(link) : static_cast<double>(bytes) / ranking.value(link);
    };
    const auto hosts = launch.circumstances.hosts();
    reference_us_ = max_confirmed_us_ = get_time(ranking.usual());
    for (const Link* link : ranking.all()) {
      const std::string& sender = hosts[link->from].first;
      const std::string& receiver = hosts[link->to].first;
      times_us_[{sender, receiver}].push_back(get_time(*link));
      times_us_[{sender, ""}].push_back(get_time(*link));
      times_us_[{"", receiver}].push_back(get_time(*link));
    }
    for (const LinkFault& fault : link_faults(ranking)) {
      max_confirmed_us_ = std::max(max_confirmed_us_, get_time(*fault.witness));
      if (!fault.host) faults_.emplace(hosts[fault.witness->from].first, hosts[fault.witness->to].first);
      if (fault.host && fault.sends) faults_.emplace(hosts[*fault.host].first, "");
      // A round trip has no direction.
      if (fault.host && fault.receives && !is_latency) faults_.emplace("", hosts[*fault.host].first);
    }
  }

  const std::set<LinkSelector>& get_faults() const { return faults_; }

  // Slowness that was not confirmed in isolation may be congestion, so it is no lower bound.
  void bound_slowest(Reading& reading) const {
    if (!times_us_.empty()) reading.low_us = std::min(reading.low_us, max_confirmed_us_);
  }

  std::optional<Reading> make_reading(const LinkSelector& selector, std::size_t launch) const {
    const auto found = times_us_.find(selector);
    if (found == times_us_.end()) return std::nullopt;
    const double time_us = median(found->second);
    return Reading{launch, time_us, faults_.contains(selector) ? time_us : std::min(time_us, reference_us_),
                   time_us};
  }

 private:
  std::map<LinkSelector, std::vector<double>> times_us_;
  std::set<LinkSelector> faults_;
  double reference_us_ = 0;
  double max_confirmed_us_ = 0;
};

std::vector<LinkTimes> collect_link_times(const Contender& side, std::uint64_t bytes) {
  std::vector<LinkTimes> times;
  times.reserve(side.launches.size());
  for (const Result& launch : side.launches) times.emplace_back(launch, bytes);
  return times;
}

std::vector<Reading> collect_link_readings(const std::vector<LinkTimes>& launches,
                                           const LinkSelector& selector) {
  std::vector<Reading> readings;
  for (std::size_t launch = 0; launch < launches.size(); ++launch) {
    if (const auto reading = launches[launch].make_reading(selector, launch)) readings.push_back(*reading);
  }
  return readings;
}

using FaultPoints = std::map<Series, std::vector<MatchedPoint>>;

void add_fault_points(Series series, std::uint64_t bytes, const std::vector<LinkTimes>& old_times,
                      const std::vector<LinkTimes>& new_times, FaultPoints& fault_points) {
  std::set<LinkSelector> faults;
  for (const auto* side : {&old_times, &new_times}) {
    for (const LinkTimes& launch : *side) faults.insert_range(launch.get_faults());
  }
  for (const LinkSelector& fault : faults) {
    MatchedPoint point{bytes, false, collect_link_readings(old_times, fault),
                       collect_link_readings(new_times, fault)};
    series.variant["link"] = describe_selector(fault);
    if (!point.old_readings.empty() && !point.new_readings.empty())
      fault_points[series].push_back(std::move(point));
  }
}

MatchedSeries make_link_series(const Series& series, MatchedPoint point) {
  const SeriesKind kind =
      point.bytes == kLinkPingBytes ? SeriesKind::link_latency : SeriesKind::link_bandwidth;
  return {series, {std::move(point)}, kind};
}

}  // namespace

void expand_link_series(const Contender& old_side, const Contender& new_side, Matching& matching) {
  std::vector<MatchedSeries> expanded;
  FaultPoints fault_points;
  for (MatchedSeries& matched : matching.matched) {
    const auto link = matched.series.variant.find("link");
    if (matched.series.benchmark != kLinksName || link == matched.series.variant.end()) {
      expanded.push_back(std::move(matched));
      continue;
    }
    for (MatchedPoint& point : matched.points) {
      if (link->second == "slowest") {
        const std::vector<LinkTimes> old_times = collect_link_times(old_side, point.bytes);
        const std::vector<LinkTimes> new_times = collect_link_times(new_side, point.bytes);
        for (Reading& reading : point.old_readings) old_times[reading.launch].bound_slowest(reading);
        for (Reading& reading : point.new_readings) new_times[reading.launch].bound_slowest(reading);
        add_fault_points(matched.series, point.bytes, old_times, new_times, fault_points);
      }
      expanded.push_back(make_link_series(matched.series, std::move(point)));
    }
  }
  for (auto& [series, points] : fault_points) {
    for (MatchedPoint& point : points) expanded.push_back(make_link_series(series, std::move(point)));
  }
  matching.matched = std::move(expanded);
}

}  // namespace fabmark

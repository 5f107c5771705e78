#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/burst.hpp"
#include "analysis/curves/parts.hpp"
#include "model/units.hpp"
#include "stats/line_fit.hpp"

namespace fabmark::curves {
namespace {

constexpr std::size_t kMostRoutes = 8;
constexpr std::size_t kFewestForFit = 3;
constexpr double kWorstFit = 0.25;

// The curves of one pair that stand for a route. Either may be null.
struct Route {
  const Curve* latency = nullptr;
  const Curve* stream = nullptr;

  const Curve& any() const { return stream != nullptr ? *stream : *latency; }
};

// Higher for a better choice among the curves of one pair in one direction; 0 for any other.
int fitness(const Curve& curve) {
  const Series& series = curve.series();
  if (series.streams != 1 || curve.samples.size() < kFewestForFit) return 0;
  if (series.benchmark == "latency" || series.benchmark == "bandwidth")
    return 2 + (series.mode == "blocking" ? 1 : 0) + (series.buffers == "cold" ? 0 : 1);
  const bool is_one_sided = series.benchmark == "get-bandwidth" || series.benchmark == "put-bandwidth" ||
                            (curve.is_latency() && series.benchmark != "multi-latency");
  return is_one_sided ? 1 : 0;
}

std::vector<Route> routes_in(std::span<const Curve> all) {
  std::vector<Route> routes;
  for (const Curve& curve : all) {
    if (fitness(curve) == 0) continue;
    auto route =
        std::ranges::find_if(routes, [&](const Route& one) { return share_route(one.any(), curve); });
    if (route == routes.end() && routes.size() == kMostRoutes) continue;
    if (route == routes.end()) route = routes.emplace(route);
    const Curve*& chosen = curve.is_stream() ? route->stream : route->latency;
    if (chosen == nullptr || fitness(curve) > fitness(*chosen)) chosen = &curve;
  }
  return routes;
}

class Summary {
 public:
  void add_latency(std::uint64_t bytes, double time_us, std::string_view name = "latency") {
    figures_.push_back(bytes == 0
                           ? fmt::format("zero-byte {} {}", name, format_time(time_us))
                           : fmt::format("{} {} at {}", name, format_time(time_us), format_size(bytes)));
    finding_.details["latency_us"] = time_us;
    finding_.details["latency_bytes"] = bytes;
  }

  void add_latency(const Curve& curve, const Path* path) {
    // A log's first row can include setting up the connection.
    const Sample* const small = curve.small();
    const bool is_stray = small != nullptr && curve.samples.front().time_us > 1.5 * small->time_us;
    const Sample& first = is_stray ? *small : curve.samples.front();
    // The probe takes only a moment, in which the machine may have been in another state.
    const double probed_us = path != nullptr ? path->zero_byte_latency_us.value_or(0) : 0;
    const bool disagrees = first.bytes <= 64 && std::abs(probed_us / first.time_us - 1) > 0.3;
    if (first.bytes > 0 && probed_us > 0 && !disagrees) {
      add_latency(0, probed_us);
    } else {
      add_latency(first.bytes, first.time_us, curve.series().benchmark);
    }
  }

  void add_bandwidth(const Curve& curve, const Path* path, const Circumstances& run) {
    const Sample& peak = curve.peak();
    if (exceeds_sustained_rate(*peak.measurement, run)) {
      figures_.push_back("sustained bandwidth " + format_bandwidth(run.sustained_mb_s.value_or(0)));
      return;
    }
    const std::string name = curve.is_stream() ? curve.series().benchmark : "one-message bandwidth";
    const std::string figure =
        fmt::format("{} at {}", format_bandwidth(peak.rate()), format_size(peak.bytes));
    const auto lower = curve.between(1, peak.bytes / 2);
    const bool has_top = peak.bytes < curve.samples.back().bytes / 2 + 1 ||
                         (!lower.empty() && peak.rate() < 1.15 * lower.back().rate());
    if (!has_top) {
      figures_.push_back(fmt::format("{} {}, with no peak in these sizes", name, figure));
      return;
    }
    figures_.push_back(fmt::format("peak {} {}", name, figure));
    finding_.details["peak_mb_s"] = significant(peak.rate());
    finding_.details["peak_bytes"] = peak.bytes;
    if (path != nullptr && path->rated_mb_s > 0) add_share(peak.rate(), path->rated_mb_s.value_or(0));
    add_half_size(curve, peak.rate() / 2);
    // A cache or a shaper's burst can make a peak that the path does not sustain.
    if (const Sample& last = curve.samples.back(); last.rate() < 0.8 * peak.rate())
      figures_.push_back(
          fmt::format("only {} at {}", format_bandwidth(last.rate()), format_size(last.bytes)));
  }

  // One line for each range between `limits`, which are the last sizes of ranges.
  void add_fits(const Curve& curve, std::vector<std::uint64_t> limits) {
    limits.push_back(curve.samples.back().bytes);
    std::uint64_t low = 0;
    for (const std::uint64_t high : limits) {
      const auto range = curve.between(low, high);
      low = high + 1;
      if (range.size() >= kFewestForFit) add_fit(range);
    }
  }

  Finding finish(const std::string& title) && {
    finding_.message = fmt::format("{}: {}.", title, fmt::join(figures_, "; "));
    if (!fits_.empty()) finding_.message += fmt::format(" Time fits {}.", fmt::join(fits_, ", and "));
    return std::move(finding_);
  }

 private:
  void add_share(double peak_mb_s, double rated_mb_s) {
    const double share = peak_mb_s / rated_mb_s;
    figures_.back() += fmt::format(", {} the link's rated {}",
                                   share > 1.005 ? "more than" : fmt::format("{:.0f}% of", 100 * share),
                                   format_bandwidth(rated_mb_s));
    finding_.details["share_of_rated"] = significant(share);
  }

  void add_half_size(const Curve& curve, double half) {
    const auto above =
        std::ranges::find_if(curve.samples, [&](const Sample& one) { return one.rate() >= half; });
    if (above == curve.samples.begin()) return;
    // Between two sizes the time is taken to be a line, on which the rate is `half` at this size.
    const Sample& below = above[-1];
    const double short_by = half * below.time_us - below.size();
    const double over_by = above->size() - half * above->time_us;
    const auto bytes = static_cast<std::uint64_t>(
        std::round(below.size() + (above->size() - below.size()) * short_by / (short_by + over_by)));
    figures_.push_back("half of that at about " + (bytes < 1000 ? format_size(bytes) : format_memory(bytes)));
    finding_.details["half_peak_bytes"] = bytes;
  }

  void add_fit(std::span<const Sample> range) {
    std::vector<Observation> observations;
    for (const Sample& sample : range) observations.push_back({sample.size(), sample.time_us});
    const LineFit line = fit_line(observations);
    if (line.error > kWorstFit) return;

    // A part that never makes a tenth of the time is not known from these sizes.
    const std::string key = fmt::format("fit{}_", fits_.size() + 1);
    std::vector<std::string> terms;
    if (line.intercept > 0.1 * line.at(range.front().size())) {
      terms.push_back(format_time(line.intercept));
      finding_.details[key + "latency_us"] = significant(line.intercept);
    }
    if (line.intercept < 0.9 * line.at(range.back().size())) {
      terms.push_back("size / " + format_bandwidth(1 / line.slope));
      finding_.details[key + "mb_s"] = significant(1 / line.slope);
    }
    finding_.details[key + "from_bytes"] = range.front().bytes;
    finding_.details[key + "to_bytes"] = range.back().bytes;
    fits_.push_back(fmt::format("{} from {} to {} (mean error {:.0f}%)", fmt::join(terms, " + "),
                                format_size(range.front().bytes), format_size(range.back().bytes),
                                100 * line.error));
  }

  Finding finding_{"path", Severity::info};
  std::vector<std::string> figures_;
  std::vector<std::string> fits_;
};

std::string title_of(bool across_hosts) { return across_hosts ? "Across hosts" : "Within a host"; }

std::string title_of(const Curve& curve) {
  const Series& series = curve.series();
  std::string title = curve.samples.front().measurement->hosts ? title_of(curve.crosses_hosts()) : "One pair";
  if (series.layer != "mpi") title += ", through " + series.layer;
  if (!curve.is_in_host_memory() && !series.memory.empty()) title += ", in " + series.memory + " memory";
  return title;
}

}  // namespace

void summarise_paths(const Result& result, std::span<const Curve> all, const Inference& inference,
                     Findings& findings) {
  const Circumstances& run = result.circumstances;
  std::vector<const Path*> told;
  for (const Route& route : routes_in(all)) {
    const Path* const path = told.emplace_back(path_of(route.any(), run));
    Summary summary;
    if (route.latency != nullptr) {
      summary.add_latency(*route.latency, path);
      const bool steps = inference.step != nullptr && share_route(*inference.stepping, *route.latency);
      summary.add_fits(*route.latency,
                       steps ? std::vector{inference.step[-1].bytes} : eager_limits_of(*route.latency, run));
    } else if (path != nullptr && path->zero_byte_latency_us) {
      summary.add_latency(0, *path->zero_byte_latency_us);
    }
    summary.add_bandwidth(route.any(), path, run);
    findings.push_back(std::move(summary).finish(title_of(route.any())));
  }
  // The pair is on one of a job's two paths. Of the other, only the probe knows anything.
  for (const Path& path : run.paths) {
    if (told.empty() || !path.zero_byte_latency_us || std::ranges::contains(told, &path)) continue;
    Summary summary;
    summary.add_latency(0, *path.zero_byte_latency_us);
    findings.push_back(std::move(summary).finish(title_of(path.across_hosts)));
  }
}

}  // namespace fabmark::curves

#include "analysis/curves/curve.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fabmark::curves {

bool Curve::is_latency() const {
  constexpr std::array<std::string_view, 4> kNames{"latency", "multi-latency", "get-latency", "put-latency"};
  // A put that only has to leave its buffer does not wait for the wire.
  const auto sync = series().variant.find("sync");
  if (series().benchmark == "put-latency" && sync != series().variant.end() &&
      sync->second.ends_with("local"))
    return false;
  return std::ranges::contains(kNames, series().benchmark);
}

bool Curve::is_stream() const { return series().benchmark.ends_with("bandwidth"); }

std::span<const Sample> Curve::between(std::uint64_t low, std::uint64_t high) const {
  const auto first = std::ranges::lower_bound(samples, low, {}, &Sample::bytes);
  return {first, std::ranges::upper_bound(first, samples.end(), high, {}, &Sample::bytes)};
}

const Sample& Curve::peak() const { return *std::ranges::max_element(samples, {}, &Sample::rate); }

const Sample* Curve::small() const {
  // Libraries take short cuts with an empty message.
  std::vector<const Sample*> smallest;
  for (const Sample& sample : between(1, 64)) smallest.push_back(&sample);
  if (smallest.empty()) return nullptr;
  std::ranges::sort(smallest, {}, &Sample::time_us);
  return smallest[smallest.size() / 2];
}

std::vector<Curve> curves_in(const Result& result) {
  std::vector<Curve> found;
  for (const auto& series : by_series(result)) {
    Curve curve;
    for (const Measurement* m : series) {
      const double time = m->time_us.value_or(m->time_rank_mean_us.value_or(0));
      if (m->ok() && std::isnormal(time)) curve.samples.push_back({m->point.bytes, time, m});
    }
    std::ranges::stable_sort(curve.samples, {}, &Sample::bytes);
    const auto same_size = [](const Sample& a, const Sample& b) { return a.bytes == b.bytes; };
    curve.samples.erase(std::ranges::unique(curve.samples, same_size).begin(), curve.samples.end());
    if (!curve.samples.empty()) found.push_back(std::move(curve));
  }
  return found;
}

bool share_route(const Curve& first, const Curve& second) {
  return first.series().layer == second.series().layer && first.series().memory == second.series().memory &&
         first.crosses_hosts() == second.crosses_hosts();
}

const Path* path_of(const Curve& curve, const Circumstances& run) {
  if (curve.series().layer != "mpi" || !curve.is_in_host_memory()) return nullptr;
  const auto path = std::ranges::find(run.paths, curve.crosses_hosts(), &Path::across_hosts);
  return path == run.paths.end() ? nullptr : &*path;
}

std::vector<std::uint64_t> eager_limits_of(const Curve& curve, const Circumstances& run) {
  const Path* const path = path_of(curve, run);
  if (path == nullptr) return {};
  const bool blocks = curve.is_latency() && curve.series().mode == "blocking";
  std::vector<std::uint64_t> limits;
  for (const EagerLimit& limit : path->eager_limits) {
    const bool is_own = (limit.mode == "blocking") == blocks;
    // A collective may use either kind.
    if (!limit.bytes || (!is_own && (curve.is_latency() || curve.is_stream()))) continue;
    if (!std::ranges::contains(limits, *limit.bytes)) limits.push_back(*limit.bytes);
  }
  return limits;
}

}  // namespace fabmark::curves

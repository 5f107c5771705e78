#pragma once

#include <span>

#include "model/result.hpp"

namespace fabmark::curves {

// One size of a curve.
struct Sample {
  std::uint64_t bytes;
  double time_us;  // the mean over ranks, where a log has no other
  const Measurement* measurement;

  double size() const { return static_cast<double>(bytes); }
  // In MB/s, of one message. The reported bandwidth is a fixed multiple of it.
  double rate() const { return size() / time_us; }
  double bandwidth() const { return measurement->bandwidth_mb_s.value_or(rate()); }
};

// The points of one series that have a figure, by size. There is at least one.
struct Curve {
  std::vector<Sample> samples;

  const Series& series() const { return samples.front().measurement->point.series; }
  bool crosses_hosts() const { return samples.front().measurement->hosts > 1; }
  bool is_in_host_memory() const { return series().memory == "host"; }

  // Whether the time is that of one transfer at a time between two ranks, or of many in a row.
  bool is_latency() const;
  bool is_stream() const;

  // The samples from `low` to `high` bytes.
  std::span<const Sample> between(std::uint64_t low, std::uint64_t high) const;
  const Sample& peak() const;
  // The one with the median time among the sizes at which only the fixed cost counts; or null.
  const Sample* small() const;
};

// In order of first appearance. They point into `result`.
std::vector<Curve> curves_in(const Result& result);

// Whether two curves' messages travel the same way.
bool share_route(const Curve& first, const Curve& second);

// What the probes saw of the curve's route; or null.
const Path* path_of(const Curve& curve, const Circumstances& run);
// The largest eager sizes on that route, for the kinds of send that the curve may use.
std::vector<std::uint64_t> eager_limits_of(const Curve& curve, const Circumstances& run);

}  // namespace fabmark::curves

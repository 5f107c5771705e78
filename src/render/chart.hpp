#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/comparison.hpp"

// What a chart shows, for every renderer.
namespace fabmark {

enum class Quantity { latency, bandwidth };

// In microseconds or MB/s, and above zero.
struct ChartPoint {
  std::uint64_t bytes = 0;
  double value = 0;
  std::optional<Interval> band;
  bool joined = false;  // to the point before it: no line crosses a missing figure or leaves size 0
};

struct Curve {
  std::string label;  // may be empty where the chart's title says it all
  std::size_t colour = 0;
  std::size_t pattern = 0;
  std::vector<ChartPoint> points;  // by size; at least one
};

// Something to point out at a size, such as a change of protocol.
struct ChartMark {
  std::uint64_t bytes = 0;
  std::string label;
};

struct Chart {
  std::string title;
  Quantity quantity = Quantity::latency;
  bool of_rank_means = false;
  bool of_collective = false;  // whose bandwidth is the algorithm's, not the bus's
  std::vector<Curve> curves;   // none if there is nothing to draw
  std::vector<ChartMark> marks;

  std::string_view axis_label() const;
};

// As many series of one benchmark as stay legible on one pair of axes.
struct ChartPair {
  std::string benchmark;
  Chart latency;
  Chart bandwidth;
  std::vector<std::string> missing;  // sentences on the points that have no figure

  // With none chosen, what the benchmark is there to measure.
  const Chart& chart_of(std::optional<Quantity> quantity) const;
};

// A curve for each series of each source. The launches of a source are repeats, and give one curve with a
// band.
std::vector<ChartPair> plan_charts(std::span<const Contender> sources);

// What the bands in the charts of `sources` mean; empty if they have none.
std::string explain_bands(std::span<const Contender> sources);

std::string format_value(Quantity quantity, double value);

}  // namespace fabmark

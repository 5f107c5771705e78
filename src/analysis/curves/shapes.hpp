#pragma once

#include "analysis/curves/curve.hpp"

// Where a curve departs from a steady climb to its peak. Each search is linear in the number of samples.
namespace fabmark::curves {

// A stretch over which bandwidth goes down.
struct Drop {
  const Curve* curve;
  const Sample* top;
  const Sample* before;  // these two bound its steepest part
  const Sample* after;
  const Sample* bottom;

  double depth() const { return top->rate() / bottom->rate(); }
  double edge_depth() const { return before->rate() / after->rate(); }
  // A dip, as against a fall: bandwidth climbs again.
  bool is_dip = false;
};

// An eager limit, as the messages of a curve meet it.
struct EagerEdge {
  std::uint64_t limit;
  std::uint64_t parts;  // that a collective splits its size into

  std::uint64_t bytes() const { return limit * parts; }
};

// The one that lies in the steepest part of `drop`, if any.
std::optional<EagerEdge> eager_edge_in(const Drop& drop, const Circumstances& run);

// The drops by at least the factor `least`, and by more than the rounds' spread, among `samples` of `curve`.
std::vector<Drop> drops_in(const Curve& curve, std::span<const Sample> samples, double least);

// Drops at the same sizes on the same route, taken for one effect. The deepest comes first.
using SharedDrop = std::vector<Drop>;

// The `most` deepest effects, deepest first.
std::vector<SharedDrop> shared_drops(std::span<const Curve> all, double least, std::size_t most);

// The factor by which a fixed cost that sets in at `after`, and stays, raises the time; 1 if there is none.
double step_height(const Curve& curve, const Sample& after);

}  // namespace fabmark::curves

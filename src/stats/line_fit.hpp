#pragma once

#include <span>

namespace fabmark {

struct Observation {
  double x;  // not negative
  double y;  // above zero
};

struct LineFit {
  double intercept = 0;
  double slope = 0;
  double error = 0;  // the mean, as a share of y

  double at(double x) const { return intercept + slope * x; }
};

// The line, with neither part negative, whose relative errors have the least sum. Small values count as much
// as large ones, and a stray high one hardly at all. Needs at least one observation, in ascending order of x.
LineFit fit_line(std::span<const Observation> observations);

}  // namespace fabmark

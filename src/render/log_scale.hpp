#pragma once

#include <string>
#include <vector>

#include "render/chart.hpp"

namespace fabmark {

// A logarithmic axis. Positions run from 0 to 1.
struct LogScale {
  struct Tick {
    double position;
    std::string label;
  };

  double low = 1;
  double high = 1;
  std::vector<Tick> ticks;

  // Zero, which has no logarithm, is at the start.
  double position(double value) const;
};

// Both need a chart with a curve, and give at most `most_ticks`, which must be 3 or more.
LogScale size_scale(const Chart& chart, int most_ticks);
LogScale value_scale(const Chart& chart, int most_ticks);

}  // namespace fabmark

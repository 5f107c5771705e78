#pragma once

#include <functional>

#include "analysis/curves/shapes.hpp"

// Which sizes a run measures again before it reports a dip or a fall.
namespace fabmark::curves {

// What a run's curves suggest, deepest first.
std::vector<SharedDrop> suspected_drops(std::span<const Curve> all);

// `bytes` in the series of the result's measurement number `like`.
struct FinerSize {
  std::size_t like;
  std::uint64_t bytes;
};

// `cost_s` gives the time that it takes to measure one of the result's measurements again, by its number.
std::vector<FinerSize> choose_finer_sizes(const Result& result,
                                          const std::function<double(std::size_t)>& cost_s);

}  // namespace fabmark::curves

#pragma once

#include "model/result.hpp"

namespace fabmark {

// The three bandwidths at one size, rank count, stream count and layer. With several streams they are totals.
struct BroadcastRow {
  Point point;  // of the single broadcast
  const Measurement* unicast = nullptr;
  const Measurement* single = nullptr;
  const Measurement* pipelined = nullptr;
};

// By series and size. Empty unless the result has all three benchmarks and no other.
std::vector<BroadcastRow> broadcast_study(const Result& result);

}  // namespace fabmark

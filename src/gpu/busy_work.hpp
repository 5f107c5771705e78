#pragma once

#include "gpu/tiling.hpp"

namespace fabmark::gpu {

// A chain in which each step needs the last, and none needs memory. It runs on a CPU too. The result is never
// zero.
FABMARK_ON_DEVICE inline std::uint32_t busy_work(std::uint64_t steps) {
  std::uint32_t state = 1;
  for (std::uint64_t step = 0; step < steps; ++step) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  return state;
}

}  // namespace fabmark::gpu

#pragma once

#include "memory/patterns.hpp"

namespace fabmark::rma {

// Updates of one place take their operands in turn from the start of the buffer and from this many bytes on.
// The second undoes the first, so that no number of them overflows.
inline constexpr std::uint64_t kSecondOperand = 64;

// The values of accumulates and atomics.
struct Updates {
  static constexpr int kLargestValue = 15;
  static constexpr int kLargestOperand = 3;

  const ElementType* type;
  const Operator* op;  // null for compare-and-swap
  int origins;         // the ranks that update the same place

  Tile operands() const;
  // What the target holds when each origin has made so many updates.
  Tile after(std::uint64_t count) const;
};

}  // namespace fabmark::rma

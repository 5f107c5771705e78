#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "model/units.hpp"

namespace fabmark {

inline constexpr std::uint64_t kLargestProbe = kMiB;

// Whether a send of `bytes` completes before its receive is posted; empty once the time is up. A yes is
// proof. A no can be hasty, unless the trial is `patient`.
using EagerTrial = std::function<std::optional<bool>(std::uint64_t bytes, bool patient)>;

struct EagerBounds {
  std::optional<std::uint64_t> eager;  // the largest size that completed
  std::optional<std::uint64_t> waits;  // the smallest above it that did not
  bool settled = false;                // they are a byte apart, or every size up to kLargestProbe is eager
};

// `expected` is tried first.
EagerBounds search_eager_limit(const EagerTrial& is_eager, std::optional<std::uint64_t> expected);

}  // namespace fabmark

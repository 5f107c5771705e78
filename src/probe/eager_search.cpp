#include "probe/eager_search.hpp"

#include <algorithm>
#include <bit>

namespace fabmark {
namespace {

std::uint64_t next_trial_size(const EagerBounds& bounds, std::optional<std::uint64_t> expected) {
  if (!bounds.eager) return 0;
  const std::uint64_t low = *bounds.eager;
  if (!bounds.waits) {
    if (expected && low <= *expected) return low < *expected ? *expected : low + 1;
    return std::max(kKiB, std::bit_ceil(low + 1));
  }
  // Most limits are a power of two less a header, and on a slow link each trial is dear.
  constexpr std::uint64_t kHeader = 128;
  const std::uint64_t high = *bounds.waits;
  if (std::has_single_bit(high) && high - low > 2 * kHeader) return high - kHeader;
  return low + (high - low + 1) / 2;
}

}  // namespace

EagerBounds search_eager_limit(const EagerTrial& is_eager, std::optional<std::uint64_t> expected) {
  EagerBounds bounds;
  bool was_hasty = false;
  while (!bounds.settled) {
    const std::uint64_t size = next_trial_size(bounds, expected);
    const bool decides = bounds.eager ? size == *bounds.eager + 1 : bounds.waits.has_value();
    const std::optional<bool> eager = is_eager(size, decides || was_hasty);
    if (!eager) break;
    if (*eager && bounds.waits == size) {
      was_hasty = true;
      bounds.waits.reset();
    }
    (*eager ? bounds.eager : bounds.waits) = size;
    bounds.settled = *eager ? size >= kLargestProbe : decides;
  }
  return bounds;
}

}  // namespace fabmark

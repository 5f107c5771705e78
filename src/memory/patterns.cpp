#include "memory/patterns.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

namespace fabmark {
namespace {

// Primes, so that a fragment that lands a power of two away from its place does not match.
constexpr std::uint64_t kMessagePeriod = 8191;
constexpr std::uint64_t kReductionPeriod = 2039;

std::uint64_t scramble(std::uint64_t a, std::uint64_t b) {
  std::uint64_t x = (a + 2) * 0x9E3779B97F4A7C15 + (b + 2) * 0xC2B2AE3D27D4EB4F;
  x = (x ^ (x >> 31)) * 0xD6E8FEB86659FD93;
  return x ^ (x >> 32);
}

// One period stored twice, so that a tile can start anywhere in it.
class Pattern {
 public:
  explicit Pattern(Tile period) : twice_(2 * period.size()) {
    std::ranges::copy(period, std::ranges::copy(period, twice_.begin()).out);
  }

  Tile from(std::uint64_t offset) const {
    const std::size_t period = twice_.size() / 2;
    return Tile(twice_).subspan(offset % period, period);
  }

 private:
  std::vector<std::byte> twice_;
};

// The ranks take turns to contribute where the result could otherwise overflow, or lose every trace of its
// inputs.
int input_value(const Reduction& reduction, int rank, std::uint64_t element) {
  const Operator& op = *reduction.op;
  const int most_inputs =
      op.most_inputs > 0 ? op.most_inputs : reduction.type->largest_exact / op.largest_input;
  const bool contributes = std::cmp_less((rank + element) % reduction.ranks, most_inputs);
  return contributes ? 1 + static_cast<int>(scramble(rank, element) % op.largest_input) : op.neutral;
}

const Pattern& combined(const Reduction& reduction, int first_rank, int end_rank) {
  static std::map<std::tuple<const ElementType*, const Operator*, int, int, int>, Pattern> known;
  const std::tuple key{reduction.type, reduction.op, reduction.ranks, first_rank, end_rank};
  if (const auto found = known.find(key); found != known.end()) return found->second;

  std::vector<std::byte> period(kReductionPeriod * reduction.type->size);
  for (std::uint64_t element = 0; element < kReductionPeriod; ++element) {
    int value = reduction.op->neutral;
    for (int rank = first_rank; rank < end_rank; ++rank) {
      value = reduction.op->apply(value, input_value(reduction, rank, element));
    }
    reduction.type->store(value, &period[element * reduction.type->size]);
  }
  return known.emplace(key, Pattern(period)).first->second;
}

}  // namespace

Tile poison_tile() {
  static const std::vector<std::byte> poison(8192, std::byte{0xFF});
  return poison;
}

Tile message_tile(int from, int to) {
  static const Pattern pattern = [] {
    std::vector<std::byte> period(kMessagePeriod);
    for (std::uint64_t i = 0; i < kMessagePeriod; ++i)
      period[i] = static_cast<std::byte>(1 + scramble(i, 0) % 254);
    return Pattern(period);
  }();
  return pattern.from(scramble(from, to));
}

Tile Reduction::input(int rank) const { return combined(*this, rank, rank + 1).from(0); }

Tile Reduction::result(int count, std::uint64_t offset) const {
  return combined(*this, 0, count).from(offset);
}

}  // namespace fabmark

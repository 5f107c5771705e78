#include "benchmarks/one_sided/updates.hpp"

#include <map>
#include <tuple>
#include <vector>

namespace fabmark::rma {
namespace {

constexpr std::uint64_t kInitialPeriod = 61;
constexpr std::uint64_t kUpdateTileBytes = 2 * kSecondOperand * kInitialPeriod;
constexpr int kOperandsStage = -1;

int operand_value(const Updates& updates, std::uint64_t element) {
  const std::uint64_t per_turn = kSecondOperand / updates.type->size;
  const bool is_second = element / per_turn % 2 == 1;
  const int value = 1 + static_cast<int>((element % per_turn + 1) % Updates::kLargestOperand);
  if (updates.op == nullptr) return is_second ? value + Updates::kLargestOperand : value;
  if (updates.op->name == "prod") return value == 1 ? 1 : -1;
  return is_second && updates.op->name == "sum" ? -value : value;
}

int initial_value(const Updates& updates, std::uint64_t element) {
  // Compare-and-swap compares with the other operand.
  if (updates.op == nullptr) return operand_value(updates, element + kSecondOperand / updates.type->size);
  // Each operator must change the first element, which is all that one atomic touches.
  const bool lowers = updates.op->name == "min" || updates.op->name == "band";
  const int value = static_cast<int>(element % kInitialPeriod % Updates::kLargestValue);
  return lowers ? Updates::kLargestValue - value : 1 + value;
}

int updated_value(const Updates& updates, std::uint64_t element, int count) {
  int value = initial_value(updates, element);
  for (int turn = 0; turn < count; ++turn) {
    const int operand = operand_value(updates, element + turn * kSecondOperand / updates.type->size);
    for (int origin = 0; origin < updates.origins; ++origin)
      value = updates.op != nullptr ? updates.op->apply(value, operand) : operand;
  }
  return value;
}

Tile update_tile(const Updates& updates, int stage) {
  static std::map<std::tuple<const ElementType*, const Operator*, int, int>, std::vector<std::byte>> known;
  std::vector<std::byte>& tile = known[{updates.type, updates.op, updates.origins, stage}];
  if (!tile.empty()) return tile;
  tile.resize(kUpdateTileBytes);
  for (std::uint64_t element = 0; element < tile.size() / updates.type->size; ++element) {
    updates.type->store(
        stage == kOperandsStage ? operand_value(updates, element) : updated_value(updates, element, stage),
        &tile[element * updates.type->size]);
  }
  return tile;
}

}  // namespace

Tile Updates::operands() const { return update_tile(*this, kOperandsStage); }

Tile Updates::after(std::uint64_t count) const {
  // From the first update on, the values repeat with every second one.
  return update_tile(*this, count == 0 ? 0 : count % 2 == 1 ? 1 : 2);
}

}  // namespace fabmark::rma

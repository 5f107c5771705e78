#include "benchmarks/counts.hpp"

#include <climits>
#include <numeric>
#include <utility>

namespace fabmark {
namespace {

std::uint64_t total(const Blocks& blocks) { return blocks.offsets.back() + blocks.sizes.back(); }

// Neighbouring blocks trade elements, so the total is as with even counts.
Blocks make_blocks(const Spec& spec, std::uint64_t elements, std::uint64_t blocks_with_extra, int phase) {
  Blocks blocks;
  const std::uint64_t traded = spec.uneven ? (elements + 1) / 2 : 0;
  std::uint64_t offset = 0;
  for (int rank = 0; rank < spec.ranks; ++rank) {
    const int position = (rank + phase) % spec.ranks;
    std::uint64_t count = elements + (std::cmp_less(rank, blocks_with_extra) ? 1 : 0);
    if (position % 2 == 1) {
      count += traded;
    } else if (position + 1 < spec.ranks) {
      count -= traded;
    }
    blocks.sizes.push_back(count * spec.type->size);
    blocks.offsets.push_back(offset);
    offset += blocks.sizes.back();
  }
  return blocks;
}

// The bytes that one count stands for: an element, unless there are too many.
std::uint64_t unit_of(const Spec& spec, const Blocks& blocks) {
  if (total(blocks) / spec.type->size <= INT_MAX) return spec.type->size;
  return std::accumulate(blocks.sizes.begin(), blocks.sizes.end(), std::uint64_t{0},
                         [](std::uint64_t a, std::uint64_t b) { return std::gcd(a, b); });
}

}  // namespace

Count::Count(const Spec& spec)
    : count(static_cast<int>(spec.elements())), type(mpi_datatype(spec.type->name)) {
  if (spec.elements() <= INT_MAX) return;
  long_type_ = long_run(spec.elements(), type);
  count = 1;
  type = long_type_.get();
}

Blocks Blocks::each(const Spec& spec, int phase) { return make_blocks(spec, spec.elements(), 0, phase); }

Blocks Blocks::shares(const Spec& spec) {
  return make_blocks(spec, spec.elements() / spec.ranks, spec.elements() % spec.ranks, 0);
}

bool CountArrays::can_express(const Spec& spec, const Blocks& blocks) {
  return total(blocks) / unit_of(spec, blocks) <= INT_MAX;
}

CountArrays::CountArrays(const Spec& spec, const Blocks& blocks) : type(mpi_datatype(spec.type->name)) {
  const MPI_Datatype element = type;
  const auto keep = [&](Datatype made) { return long_types_.emplace_back(std::move(made)).get(); };
  const std::uint64_t unit = unit_of(spec, blocks);
  if (unit != spec.type->size) type = keep(long_run(unit / spec.type->size, element));

  // The w form has its offsets in bytes. Beyond an int, they go into the types.
  const bool offsets_fit = total(blocks) <= INT_MAX;
  for (int rank = 0; rank < spec.ranks; ++rank) {
    const std::uint64_t size = blocks.sizes[rank];
    const std::uint64_t offset = blocks.offsets[rank];
    counts.push_back(static_cast<int>(size / unit));
    offsets.push_back(static_cast<int>(offset / unit));
    w_types.push_back(offsets_fit ? element : keep(long_run(size / spec.type->size, element, offset)));
    w_counts.push_back(offsets_fit ? counts.back() : 1);
    w_offsets.push_back(offsets_fit ? static_cast<int>(offset) : 0);
  }
}

}  // namespace fabmark

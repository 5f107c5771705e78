#include "benchmarks/collectives/shapes.hpp"

// No content depends on who is root, so the root can rotate without the buffers being written again.
namespace fabmark::shape {
namespace {

double share_of_others(const Spec& spec) { return static_cast<double>(spec.ranks - 1) / spec.ranks; }

Region reduction_input(const Spec& spec, bool in_place) {
  return {in_place ? Side::receive : Side::send, 0, spec.bytes, spec.reduction().input(spec.rank)};
}

Flow reduction_over(const Spec& spec, int ranks) {
  return {{reduction_input(spec, spec.in_place)},
          {{Side::receive, 0, spec.bytes, spec.reduction().result(ranks)}}};
}

}  // namespace

Accounting Usual::accounting(const Spec& spec) {
  return {.bytes = static_cast<double>(spec.bytes), .bus_factor = 1};
}

Accounting PerRank::accounting(const Spec& spec) {
  return {.bytes = static_cast<double>(spec.bytes) * spec.ranks, .bus_factor = share_of_others(spec)};
}

Accounting Allreduce::accounting(const Spec& spec) {
  return {.bytes = static_cast<double>(spec.bytes), .bus_factor = 2 * share_of_others(spec)};
}

Accounting ReduceScatter::accounting(const Spec& spec) {
  return {.bytes = static_cast<double>(spec.bytes), .bus_factor = share_of_others(spec)};
}

Flow Bcast::flow(const Spec& spec, bool as_root) {
  const Region message{Side::receive, 0, spec.bytes, message_tile(kAnyRank, kAnyRank)};
  return as_root ? Flow{{message}, {}} : Flow{{}, {message}};
}

Flow Gather::flow(const Spec& spec, bool as_root) {
  const Blocks all = blocks(spec);
  const auto content_of = [](int rank) { return message_tile(rank, kAnyRank); };
  const Region own{Side::send, 0, all.sizes[spec.rank], content_of(spec.rank)};
  if (!as_root) return {{own}, {}};
  const std::vector<Region> gathered = block_regions(Side::receive, all, content_of);
  return {{spec.in_place ? gathered[spec.rank] : own}, gathered};
}

Flow Scatter::flow(const Spec& spec, bool as_root) {
  const Blocks all = blocks(spec);
  const auto content_of = [](int rank) { return message_tile(kAnyRank, rank); };
  Flow flow;
  if (as_root) flow.inputs = block_regions(Side::send, all, content_of);
  if (!as_root || !spec.in_place)
    flow.outputs = {{Side::receive, 0, all.sizes[spec.rank], content_of(spec.rank)}};
  return flow;
}

Flow Alltoall::flow(const Spec& spec, bool /*as_root*/) {
  const Blocks all = blocks(spec);
  return {block_regions(spec.in_place ? Side::receive : Side::send, all,
                        [&](int to) { return message_tile(spec.rank, to); }),
          block_regions(Side::receive, all, [&](int from) { return message_tile(from, spec.rank); })};
}

Flow Reduce::flow(const Spec& spec, bool as_root) {
  return as_root ? reduction_over(spec, spec.ranks) : Flow{{reduction_input(spec, false)}, {}};
}

Flow ReduceScatter::flow(const Spec& spec, bool /*as_root*/) {
  const Blocks all = blocks(spec);
  const Tile own_share = spec.reduction().result(spec.ranks, all.offsets[spec.rank]);
  return {{reduction_input(spec, spec.in_place)}, {{Side::receive, 0, all.sizes[spec.rank], own_share}}};
}

Flow Scan::flow(const Spec& spec, bool /*as_root*/) { return reduction_over(spec, spec.rank + 1); }

Flow Exscan::flow(const Spec& spec, bool /*as_root*/) {
  // Rank 0's result is undefined, but the library may write there.
  if (spec.rank == 0) return {{reduction_input(spec, spec.in_place)}, {}, spec.bytes};
  return reduction_over(spec, spec.rank);
}

}  // namespace fabmark::shape

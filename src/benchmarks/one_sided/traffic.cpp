#include "benchmarks/one_sided/traffic.hpp"

#include "model/text.hpp"

namespace fabmark::rma {
namespace {

Sync sync_of(const Spec& spec) {
  const auto names = split(kSyncAxis.values, ',');
  return static_cast<Sync>(std::ranges::find(names, spec.value_of(kSyncAxis)) - names.begin());
}

}  // namespace

Traffic::Traffic(Call made, Route route, const Spec& spec)
    : call(made),
      sync(sync_of(spec)),
      takes_turns(route == Route::there && is_active()),
      rank(spec.rank),
      bytes(spec.bytes),
      messages(spec.window),
      updates_{spec.type, spec.op, route == Route::all_to_one ? spec.ranks - 1 : 1} {
  const int ranks = spec.ranks;
  if (route == Route::all_to_one) {
    counted_ = ranks - 1;
    if (rank != 0) outgoing.push_back({0, 0});
    for (int origin = 1; origin < ranks && rank == 0; ++origin) incoming.push_back({origin, 0});
    return;
  }
  if (route == Route::one_to_all || route == Route::all_to_all) {
    counted_ = blocks_ = ranks - 1;
    // The targets share the window, so that memory does not grow with both.
    messages = std::max(1, messages / blocks_);
  }
  if (route == Route::neighbours) counted_ = blocks_ = 2;
  if (route == Route::both_ways) counted_ = 2;

  const bool all_start =
      takes_turns || route == Route::both_ways || route == Route::all_to_all || route == Route::neighbours;
  for (int block = 0; block < blocks_; ++block) {
    const int distance = route == Route::neighbours && block == 1 ? ranks - 1 : block + 1;
    const int origin = (rank + ranks - distance) % ranks;
    if (all_start || rank == 0) outgoing.push_back({(rank + distance) % ranks, block * block_bytes()});
    if (all_start || origin == 0) incoming.push_back({origin, block * block_bytes()});
  }
}

std::uint64_t Traffic::results_offset() const {
  return (block_bytes() + 2 * kSecondOperand - 1) / kSecondOperand * kSecondOperand;
}

std::uint64_t Traffic::extent(Side side) const {
  if (side == Side::receive || !updates(call)) return blocks_ * block_bytes();
  return results_offset() + (fetches(call) ? block_bytes() : 0);
}

Flow Traffic::flow() const {
  Flow flow;
  if (!updates(call)) {
    for (const Leg& leg : call == Call::put ? outgoing : incoming)
      flow.inputs.push_back({Side::send, leg.offset, block_bytes(), message_tile(rank, leg.peer)});
    for (const Leg& leg : call == Call::put ? incoming : outgoing)
      flow.outputs.push_back({Side::receive, leg.offset, block_bytes(), message_tile(leg.peer, rank)});
    return flow;
  }
  if (!outgoing.empty()) {
    flow.inputs.push_back({Side::send, 0, block_bytes() + kSecondOperand, updates_.operands()});
    if (fetches(call))
      flow.outputs.push_back({Side::send, results_offset(), block_bytes(), updates_.after(0)});
  }
  if (!incoming.empty()) {
    flow.inputs.push_back({Side::receive, 0, block_bytes(), updates_.after(0)});
    flow.outputs.push_back({Side::receive, 0, block_bytes(), updates_.after(1)});
  }
  return flow;
}

Tile Traffic::content_after(std::uint64_t repeats, const Region& output) const {
  if (!updates(call)) return output.content;
  return updates_.after(output.side == Side::send ? repeats - 1 : repeats);
}

Accounting Traffic::accounting(bool streams) const {
  Accounting accounting{.time_divisor = takes_turns ? 2.0 : messages,
                        .bytes = static_cast<double>(bytes) * counted_};
  if (streams) {
    accounting.messages = counted_;
    accounting.window = messages;
  }
  return accounting;
}

}  // namespace fabmark::rma

#include "measure/workspace.hpp"

#include <algorithm>
#include <limits>

#include "measure/exposing_operation.hpp"
#include "memory/patterns.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

constexpr std::uint64_t kPage = 4 * kKiB;
// Room for messages that lie apart.
constexpr std::uint64_t kPool = 8 * kMiB;
// Which physical pages a buffer gets decides how it fits the caches, and is a launch's luck. Moving it within
// this much room turns that luck into spread between rounds.
constexpr std::uint64_t kShiftRoom = 4 * kMiB;

std::uint64_t whole_pages(std::uint64_t bytes) { return (bytes + kPage - 1) / kPage * kPage; }

// Prefetchers stay within a page, and the extra line spreads the slots over the cache's sets.
std::uint64_t stride(std::uint64_t bytes) { return bytes == 0 ? 0 : whole_pages(bytes) + 64; }

std::uint64_t bytes_apart(const Case& one) {
  return one.slots_per_operation * (stride(one.send_bytes) + stride(one.receive_bytes));
}

std::uint64_t operations_in_pool(const Case& one) {
  if (one.has_fixed_buffers) return 1;
  return std::max<std::uint64_t>(1, kPool / std::max(kPage, bytes_apart(one)));
}

bool can_lie_apart(const Case& one) { return one.lies_apart() || bytes_apart(one) <= kPool; }

Buffer& buffer_for(Side side, const Case& one, Operation& operation, const Buffers& buffers) {
  const Memory memory = side == Side::send ? one.memory.first : one.memory.second;
  auto* const exposing = dynamic_cast<ExposingOperation*>(&operation);
  return exposing != nullptr ? exposing->expose(side, *buffers[memory], memory_needs(one)[memory])
                             : *buffers[memory];
}

Tile content_after(std::uint64_t repeats, const Region& output, const Operation& operation) {
  const auto* const exposing = dynamic_cast<const ExposingOperation*>(&operation);
  return exposing != nullptr ? exposing->content_after(repeats, output) : output.content;
}

}  // namespace

ByMemory<std::uint64_t> memory_needs(const Case& one) {
  ByMemory<std::uint64_t> needs{};
  if (!one.flow || !one.skipped.empty()) return needs;
  const std::uint64_t used =
      can_lie_apart(one) ? std::max(kPool, bytes_apart(one)) : one.send_bytes + one.receive_bytes;
  needs[one.memory.first] = needs[one.memory.second] = used + kShiftRoom + 2 * kPage;
  needs[Memory::staging] = one.staging_bytes;
  return needs;
}

int longest_batch(const Case& one, bool uses_distinct_buffers) {
  constexpr int kLongest = 1 << 20;
  if (one.prepared_each_time) return 1;
  return uses_distinct_buffers || one.lies_apart() ? static_cast<int>(operations_in_pool(one)) : kLongest;
}

Workspace::Workspace(const Case& one, Operation& operation, const Buffers& buffers, bool apart,
                     std::uint64_t shift, std::uint64_t first_number)
    : case_(one),
      operation_(operation),
      send_buffer_(buffer_for(Side::send, one, operation, buffers)),
      receive_buffer_(buffer_for(Side::receive, one, operation, buffers)),
      apart_(one.lies_apart() || (apart && can_lie_apart(one))),
      capacity_(one.prepared_each_time ? 1
                : apart || apart_      ? operations_in_pool(one)
                                       : std::numeric_limits<std::uint32_t>::max()),
      send_start_(shift % (kShiftRoom / kPage) * kPage),
      next_number_(first_number),
      first_unchecked_(first_number),
      prepared_until_(first_number) {
  if (apart_) {
    slots_.send_stride = stride(one.send_bytes);
    slots_.receive_stride = stride(one.receive_bytes);
  }
  const std::uint64_t send_area =
      apart_ ? capacity_ * one.slots_per_operation * slots_.send_stride : one.send_bytes;
  // MPICH refuses equal pointers, even with nothing to send.
  receive_start_ = send_start_ + std::max(kPage, whole_pages(send_area));
}

void Workspace::time(Gate& gate, int batch, std::span<Timed> out) {
  while (!out.empty()) {
    if (next_number_ + batch > prepared_until_) {
      check();
      prepare(apart_ ? std::min(capacity_, out.size() * batch) : capacity_);
    }
    const std::size_t count = std::min(out.size(), (prepared_until_ - next_number_) / batch);
    operation_.time(gate, slots_, next_number_, batch, out.first(count));
    next_number_ += count * batch;
    out = out.subspan(count);
    // Checking or writing would compete with slower ranks for memory.
    gate.keep_quiet();
  }
}

std::optional<Mismatch> Workspace::finish() {
  check();
  return mismatch_;
}

void Workspace::prepare(std::uint64_t operations) {
  prepared_until_ = next_number_ + operations;
  slots_.send = send_buffer_.address() + send_start_;
  slots_.receive = receive_buffer_.address() + receive_start_;
  if (apart_) {
    for (std::uint64_t slot = 0; slot < operations * case_.slots_per_operation; ++slot) {
      write(flow_of(next_number_ + slot / case_.slots_per_operation), slot);
    }
  } else {
    // One place serves this rank in both roles. The role it has first is written last.
    if (case_.rotates_root) write(case_.flow(!operation_.is_root(next_number_)), 0);
    write(flow_of(next_number_), 0);
  }
  send_buffer_.settle();
  receive_buffer_.settle();
}

void Workspace::write(const Flow& flow, std::uint64_t slot) {
  const auto put = [&](const Region& region, Tile content) {
    buffer_of(region).fill(offset_of(region, slot), region.bytes, content);
    if (case_.is_cold()) buffer_of(region).evict(offset_of(region, slot), region.bytes);
  };
  // In place, inputs lie over outputs.
  for (const Region& output : flow.outputs) put(output, poison_tile());
  for (const Region& input : flow.inputs) put(input, input.content);
}

void Workspace::check() {
  const std::uint64_t operations = next_number_ - first_unchecked_;
  const std::uint64_t slots =
      apart_ ? operations * case_.slots_per_operation : std::min<std::uint64_t>(operations, 1);
  for (std::uint64_t slot = 0; slot < slots && !mismatch_; ++slot) {
    const std::uint64_t number =
        apart_ ? first_unchecked_ + slot / case_.slots_per_operation : next_number_ - 1;
    for (const Region& output : flow_of(number).outputs) {
      const Tile content = content_after(apart_ ? 1 : operations, output, operation_);
      mismatch_ = buffer_of(output).compare(offset_of(output, slot), output.bytes, content);
      if (!mismatch_) continue;
      mismatch_->offset += output.offset;
      break;
    }
  }
  validated_count_ += slots;
  first_unchecked_ = next_number_;
}

const Flow& Workspace::flow_of(std::uint64_t number) {
  const bool as_root = operation_.is_root(number);
  std::optional<Flow>& flow = flows_.at(as_root ? 1 : 0);
  if (!flow) flow = case_.flow(as_root);
  return *flow;
}

std::uint64_t Workspace::offset_of(const Region& region, std::uint64_t slot) const {
  return region.offset + (region.side == Side::send ? send_start_ + slot * slots_.send_stride
                                                    : receive_start_ + slot * slots_.receive_stride);
}

}  // namespace fabmark

#include "memory/gpu_buffer.hpp"

#include <utility>

#include "model/error.hpp"
#include "model/units.hpp"

namespace fabmark {

Allocation allocate_from_gpu(gpu::Space space, std::uint64_t bytes) {
  std::byte* const address = gpu::allocate(space, bytes);
  if (address == nullptr) throw UsageError("CUDA cannot allocate {}", format_memory(bytes));
  return {address, [space](std::byte* owned) { gpu::release(space, owned); }};
}

DeviceBuffer::DeviceBuffer(Memory memory, std::uint64_t bytes)
    : memory_(memory),
      allocation_(allocate_from_gpu(is_managed(memory) ? gpu::Space::managed : gpu::Space::device, bytes)) {}

void DeviceBuffer::fill(std::uint64_t offset, std::uint64_t bytes, Tile tile) {
  gpu::fill(address() + offset, bytes, tile);
  if (is_managed(memory_)) filled_.emplace_back(address() + offset, bytes);
}

std::optional<Mismatch> DeviceBuffer::compare(std::uint64_t offset, std::uint64_t bytes, Tile tile) {
  const auto difference = gpu::compare(address() + offset, bytes, tile);
  if (!difference) return std::nullopt;
  return Mismatch{difference->offset, tile[difference->offset % tile.size()], difference->actual};
}

void DeviceBuffer::settle() {
  // Only after all fills: a later one on the same page would take it back to the device.
  for (const auto range : filled_)
    gpu::move_managed(range.data(), range.size(), memory_ == Memory::managed_on_host);
  filled_.clear();
  if (std::exchange(must_flush_, false)) gpu::flush_cache();
  gpu::finish(gpu::Lane::main);
}

}  // namespace fabmark

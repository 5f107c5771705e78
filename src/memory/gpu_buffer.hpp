#pragma once

#include <vector>

#include "gpu/gpu.hpp"
#include "memory/host_buffer.hpp"
#include "memory/kinds.hpp"

namespace fabmark {

// Throws UsageError where there is no room.
Allocation allocate_from_gpu(gpu::Space space, std::uint64_t bytes);

// Device or managed memory, filled and checked by kernels.
class DeviceBuffer : public Buffer {
 public:
  DeviceBuffer(Memory memory, std::uint64_t bytes);

  std::byte* address() const override { return allocation_.get(); }
  void fill(std::uint64_t offset, std::uint64_t bytes, Tile tile) override;
  std::optional<Mismatch> compare(std::uint64_t offset, std::uint64_t bytes, Tile tile) override;
  void evict(std::uint64_t /*offset*/, std::uint64_t /*bytes*/) override { must_flush_ = true; }
  // Also moves what was filled in managed memory to where it is to reside.
  void settle() override;

 private:
  Memory memory_;
  Allocation allocation_;
  std::vector<std::span<const std::byte>> filled_;
  bool must_flush_ = false;
};

}  // namespace fabmark

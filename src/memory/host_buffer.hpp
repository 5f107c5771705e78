#pragma once

#include <functional>
#include <memory>

#include "memory/buffer.hpp"

namespace fabmark {

using Allocation = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

// Memory that the host can read and write.
class HostBuffer : public Buffer {
 public:
  // Ordinary pages, as an application's allocator would hand out.
  explicit HostBuffer(std::uint64_t bytes);
  explicit HostBuffer(Allocation allocation) : allocation_(std::move(allocation)) {}

  std::byte* address() const override { return allocation_.get(); }
  void fill(std::uint64_t offset, std::uint64_t bytes, Tile tile) override;
  std::optional<Mismatch> compare(std::uint64_t offset, std::uint64_t bytes, Tile tile) override;
  void evict(std::uint64_t offset, std::uint64_t bytes) override;
  void settle() override;

 private:
  Allocation allocation_;
};

}  // namespace fabmark

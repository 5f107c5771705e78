#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace fabmark {

// Bytes that repeat to fill any length. They stay at their address for the life of the process.
using Tile = std::span<const std::byte>;

struct Mismatch {
  std::uint64_t offset;
  std::byte expected;
  std::byte actual;
};

// Memory that messages leave from and arrive in. Only the buffer itself may read or write it: the host may be
// unable to.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  virtual std::byte* address() const = 0;
  virtual void fill(std::uint64_t offset, std::uint64_t bytes, Tile tile) = 0;
  // The first byte that differs from what `fill` would write; its offset counts from `offset`.
  virtual std::optional<Mismatch> compare(std::uint64_t offset, std::uint64_t bytes, Tile tile) = 0;
  // Takes these bytes out of every cache.
  virtual void evict(std::uint64_t offset, std::uint64_t bytes) = 0;
  // Returns when all earlier fills and evictions are done.
  virtual void settle() = 0;
};

}  // namespace fabmark

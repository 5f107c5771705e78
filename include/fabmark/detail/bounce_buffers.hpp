#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace fabmark::coro::detail {

// Protects receive buffers from messages that are too long.
//
// The ob1 PML of Open MPI 4 and 5 writes the whole of a rendezvous message into a contiguous buffer, however
// short, and only then reports the truncation. It stays within a buffer whose datatype has a gap. So a small
// receive into host memory is posted on a bounce buffer with such a datatype, and copied out on completion.
// Any other receive must probe for the size of its message first.
class BounceBuffers {
 public:
  static constexpr std::size_t kCapacity = 4000;
  // A bounce buffer is received into as this many elements of `datatype()`.
  static constexpr int kElementCount = 2;
  static constexpr std::size_t kGapBytes = 32;  // after each element

  struct Buffer {
    void* destination;
    alignas(64) std::array<std::byte, kElementCount*(kCapacity + kGapBytes)> storage;
  };

  BounceBuffers();
  void close();

  // False if the MPI library truncates long messages by itself.
  bool is_needed() const { return datatype_ != MPI_DATATYPE_NULL; }
  // Whether `capacity` bytes at `address` can be filled from a bounce buffer.
  bool supports(const void* address, std::size_t capacity) const {
    return capacity <= kCapacity && (capacity == 0 || is_host_memory_ == nullptr || is_host_memory_(address));
  }

  MPI_Datatype datatype() const { return datatype_; }
  Buffer* acquire() {
    if (free_buffers_.empty()) [[unlikely]]
      grow();
    Buffer* const buffer = free_buffers_.back();
    free_buffers_.pop_back();
    return buffer;
  }
  void release(Buffer* buffer) { free_buffers_.push_back(buffer); }

 private:
  void grow();

  MPI_Datatype datatype_ = MPI_DATATYPE_NULL;
  bool (*is_host_memory_)(const void*) = nullptr;  // null if the MPI library takes only host memory
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::vector<Buffer*> free_buffers_;
};

}  // namespace fabmark::coro::detail

#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "memory/buffer.hpp"

namespace fabmark {

enum class Memory { host, pinned, cuda, managed_on_device, managed_on_host, staging };

// A value for each kind of memory.
template <class T>
struct ByMemory : std::array<T, 6> {
  T& operator[](Memory memory) { return this->at(static_cast<std::size_t>(memory)); }
  const T& operator[](Memory memory) const { return this->at(static_cast<std::size_t>(memory)); }
};

inline constexpr std::array kMemories{
    Memory::host,   Memory::pinned, Memory::cuda, Memory::managed_on_device, Memory::managed_on_host,
    Memory::staging};

constexpr bool is_managed(Memory memory) {
  return memory == Memory::managed_on_device || memory == Memory::managed_on_host;
}

constexpr bool is_on_device(Memory memory) { return memory == Memory::cuda || is_managed(memory); }

// The memory of the first and of the second half of a team; for a local copy, of its source and its target.
struct Sides {
  Memory first = Memory::host;
  Memory second = Memory::host;

  constexpr bool any(bool (*test)(Memory)) const { return test(first) || test(second); }
  bool operator==(const Sides&) const = default;
};

// "cuda" or "cuda:host". Throws UsageError.
Sides parse_sides(std::string_view text);
std::string name_of(Sides sides);

// Throws UsageError where there is no room.
std::unique_ptr<Buffer> allocate_buffer(Memory memory, std::uint64_t bytes);

}  // namespace fabmark

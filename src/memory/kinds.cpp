#include "memory/kinds.hpp"

#include <algorithm>

#include "memory/gpu_buffer.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

struct NamedMemory {
  std::string_view name;
  Memory memory;
};

constexpr std::array<NamedMemory, 4> kMemoryNames{{{"host", Memory::host},
                                                   {"pinned", Memory::pinned},
                                                   {"cuda", Memory::cuda},
                                                   {"managed", Memory::managed_on_device}}};

std::string name_of(Memory memory) {
  return std::string(is_managed(memory) ? "managed" : kMemoryNames.at(static_cast<std::size_t>(memory)).name);
}

}  // namespace

Sides parse_sides(std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.size() > 2) throw UsageError("'{}' has more than two sides; write it like cuda:host", text);
  return {find_named(kMemoryNames, "memory", parts.front()).memory,
          find_named(kMemoryNames, "memory", parts.back()).memory};
}

std::string name_of(Sides sides) {
  return sides.first == sides.second ? name_of(sides.first)
                                     : name_of(sides.first) + ":" + name_of(sides.second);
}

std::unique_ptr<Buffer> allocate_buffer(Memory memory, std::uint64_t bytes) {
  if (memory == Memory::host) return std::make_unique<HostBuffer>(bytes);
  if (is_on_device(memory)) return std::make_unique<DeviceBuffer>(memory, bytes);
  return std::make_unique<HostBuffer>(allocate_from_gpu(gpu::Space::pinned, bytes));
}

}  // namespace fabmark

#include "memory/host_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

#include "model/error.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

#if defined(__x86_64__)
__attribute__((target("clflushopt"))) void flush_line(std::byte* line) {
  static const bool has_fast_flush = [] {
    unsigned features = 0;
    unsigned unused = 0;
    return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 &&
           (features & bit_CLFLUSHOPT) != 0;
  }();
  has_fast_flush ? _mm_clflushopt(line) : _mm_clflush(line);
}
#elif defined(__aarch64__)
void flush_line(std::byte* line) { asm volatile("dc civac, %0" : : "r"(line) : "memory"); }
#elif defined(__powerpc64__)
void flush_line(std::byte* line) { asm volatile("dcbf 0, %0" : : "r"(line) : "memory"); }
#else
#error "--buffers cold needs this processor's instruction for flushing a cache line"
#endif

}  // namespace

HostBuffer::HostBuffer(std::uint64_t bytes) {
  void* const pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (pages == MAP_FAILED)
    throw UsageError("cannot allocate {}: {}", format_memory(bytes), std::strerror(errno));
  allocation_ = {static_cast<std::byte*>(pages), [bytes](std::byte* owned) { munmap(owned, bytes); }};
}

void HostBuffer::fill(std::uint64_t offset, std::uint64_t bytes, Tile tile) {
  for (std::uint64_t done = 0; done < bytes; done += tile.size()) {
    std::memcpy(address() + offset + done, tile.data(), std::min(tile.size(), bytes - done));
  }
}

std::optional<Mismatch> HostBuffer::compare(std::uint64_t offset, std::uint64_t bytes, Tile tile) {
  for (std::uint64_t done = 0; done < bytes; done += tile.size()) {
    const Tile found(address() + offset + done, std::min(tile.size(), bytes - done));
    if (std::memcmp(found.data(), tile.data(), found.size()) == 0) continue;
    const auto [actual, expected] = std::mismatch(found.begin(), found.end(), tile.begin());
    if (actual != found.end()) return Mismatch{done + (actual - found.begin()), *expected, *actual};
  }
  return std::nullopt;
}

void HostBuffer::evict(std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t kLine = 64;
  for (std::uint64_t at = offset - offset % kLine; at < offset + bytes; at += kLine)
    flush_line(address() + at);
}

void HostBuffer::settle() { std::atomic_thread_fence(std::memory_order_seq_cst); }

}  // namespace fabmark

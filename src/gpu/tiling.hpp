#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpu/gpu.hpp"

#ifdef __CUDACC__
#define FABMARK_ON_DEVICE __host__ __device__
#else
#define FABMARK_ON_DEVICE
#endif

// The bodies of the fill and compare kernels. They are plain C++, so that the tests can run them without a
// GPU.
namespace fabmark::gpu {

struct alignas(16) Wide {
  std::uint64_t low;
  std::uint64_t high;

  FABMARK_ON_DEVICE bool operator!=(const Wide& other) const {
    return low != other.low || high != other.high;
  }
};

// Sixteen copies of a tile of any length are a whole number of wide words.
inline std::vector<std::byte> widen(HostTile tile) {
  std::vector<std::byte> copies;
  for (std::size_t i = 0; i < sizeof(Wide); ++i) copies.insert(copies.end(), tile.begin(), tile.end());
  return copies;
}

// Words `first` to `end` of `data`, where word i is to equal word i % `period` of `tile`.
template <class Word>
struct Stretch {
  Word* data;
  std::uint64_t first;
  std::uint64_t end;
  const Word* tile;
  std::uint32_t period;

  // One thread's share. Dividing for each word would cost more than the memory access.
  template <class Visit>
  FABMARK_ON_DEVICE void walk(std::uint32_t thread, std::uint32_t threads, Visit visit) const {
    const std::uint32_t step = threads % period;
    auto phase = static_cast<std::uint32_t>((first + thread) % period);
    for (std::uint64_t i = first + thread; i < end; i += threads) {
      visit(i, tile[phase]);
      phase += step;
      if (phase >= period) phase -= period;
    }
  }

  FABMARK_ON_DEVICE void fill(std::uint32_t thread, std::uint32_t threads) const {
    walk(thread, threads, [this](std::uint64_t i, const Word& expected) { data[i] = expected; });
  }

  // The share's first wrong byte, as its offset times 256 plus its value; kNoDifference if there is none.
  FABMARK_ON_DEVICE std::uint64_t compare(std::uint32_t thread, std::uint32_t threads) const {
    std::uint64_t found = kNoDifference;
    walk(thread, threads, [&](std::uint64_t i, const Word& expected) {
      if (found != kNoDifference || !(data[i] != expected)) return;
      const auto* const actual_bytes = reinterpret_cast<const unsigned char*>(data + i);
      const auto* const expected_bytes = reinterpret_cast<const unsigned char*>(&expected);
      std::size_t byte = 0;
      while (byte + 1 < sizeof(Word) && actual_bytes[byte] == expected_bytes[byte]) ++byte;
      found = (i * sizeof(Word) + byte) << 8 | actual_bytes[byte];
    });
    return found;
  }

  static constexpr std::uint64_t kNoDifference = ~std::uint64_t{0};
};

// Calls `launch` with stretches that cover the bytes: wide words as far as alignment allows, then single
// bytes.
template <class Launch>
void for_stretches(const std::byte* at, std::uint64_t bytes, const std::byte* widened_tile,
                   std::size_t tile_bytes, Launch launch) {
  auto* const data = const_cast<std::byte*>(at);
  const auto period = static_cast<std::uint32_t>(tile_bytes);
  const std::uint64_t words =
      reinterpret_cast<std::uintptr_t>(at) % sizeof(Wide) == 0 ? bytes / sizeof(Wide) : 0;
  if (words > 0) {
    launch(Stretch<Wide>{reinterpret_cast<Wide*>(data), 0, words, reinterpret_cast<const Wide*>(widened_tile),
                         period});
  }
  if (words * sizeof(Wide) < bytes)
    launch(Stretch<std::byte>{data, words * sizeof(Wide), bytes, widened_tile, period});
}

}  // namespace fabmark::gpu

// Times checking a buffer on the device, against copying it to pinned memory and checking it there.
#include <fmt/format.h>

#include "measure/clock.hpp"
#include "memory/gpu_buffer.hpp"
#include "memory/patterns.hpp"
#include "model/units.hpp"
#include "stats/quantiles.hpp"

int main() {
  using namespace fabmark;
  if (const std::string reason = gpu::why_unavailable(); !reason.empty()) {
    fmt::print(stderr, "{}\n", reason);
    return 2;
  }
  gpu::select(0);
  constexpr std::uint64_t kBytes = 64 * kMiB;
  const auto device = allocate_buffer(Memory::cuda, kBytes);
  const auto host = allocate_buffer(Memory::pinned, kBytes);
  const Tile tile = message_tile(0, 1);
  device->fill(0, kBytes, tile);

  std::vector<double> ratios;
  for (int round = 0; round < 21; ++round) {
    const Nanoseconds start = now();
    if (device->compare(0, kBytes, tile)) return 1;
    const Nanoseconds middle = now();
    gpu::copy(gpu::Lane::main, host->address(), device->address(), kBytes);
    gpu::finish(gpu::Lane::main);
    if (host->compare(0, kBytes, tile)) return 1;
    ratios.push_back(static_cast<double>(now() - middle) / static_cast<double>(middle - start));
  }
  fmt::print("{}\n", median(ratios));
}

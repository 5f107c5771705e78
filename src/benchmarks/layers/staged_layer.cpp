#include <cstring>

#include "benchmarks/layers/layers.hpp"
#include "benchmarks/layers/staged_link.hpp"
#include "benchmarks/layers/staged_step.hpp"
#include "benchmarks/library_faults.hpp"
#include "benchmarks/messages/message_patterns.hpp"

namespace fabmark {
namespace {

constexpr std::uint64_t kTwinAlignment = 4096;

// One copy serves blocks that lie in a row.
void join_neighbours(std::vector<Region>& regions) {
  std::vector<Region> joined;
  for (const Region& region : regions) {
    const bool follows = !joined.empty() && joined.back().side == region.side &&
                         joined.back().offset + joined.back().bytes == region.offset;
    if (follows) {
      joined.back().bytes += region.bytes;
    } else if (region.bytes > 0) {
      joined.push_back(region);
    }
  }
  regions = std::move(joined);
}

void copy_regions(const std::vector<Region>& regions, const Slots& to, const Slots& from) {
  for (const Region& region : regions) {
    gpu::copy(gpu::Lane::main, to.on(region.side) + region.offset, from.on(region.side) + region.offset,
              region.bytes);
  }
  if (!regions.empty()) gpu::finish(gpu::Lane::main);
}

}  // namespace

Staging::Staging(const Spec& spec, Flow (*flow)(const Spec&, bool as_root), std::byte* area) {
  std::uint64_t send_bytes = 0;
  std::uint64_t receive_bytes = 0;
  for (const bool as_root : {false, true}) {
    if (!spec.can_be(as_root)) continue;
    Flow& own = flows_.at(as_root ? 1 : 0) = flow(spec, as_root);
    send_bytes = std::max(send_bytes, own.extent(Side::send));
    receive_bytes = std::max(receive_bytes, own.extent(Side::receive));
    join_neighbours(own.inputs);
    join_neighbours(own.outputs);
  }
  twins_ = {area, area + (send_bytes / kTwinAlignment + 1) * kTwinAlignment};
  // The last visit's bytes would hide a lost message.
  std::memset(twins_.receive, 0xFF, receive_bytes);
}

void Staging::copy_in(const Slots& device, bool as_root) const {
  copy_regions(flows_[as_root ? 1 : 0].inputs, twins_, device);
}

void Staging::copy_out(const Slots& device, bool as_root) const {
  copy_regions(flows_[as_root ? 1 : 0].outputs, device, twins_);
}

const Layer kStagedLayer{
    .name = "mpi-staged",

    .why_unavailable = gpu::why_unavailable,
    .obstacle =
        [](const Benchmark& benchmark, const Spec& spec) {
          return spec.sides.any(is_on_device) ? known_library_fault(benchmark, spec)
                                              : "only GPU memory needs staging; see --memory";
        },
    .make_operation =
        [](const Benchmark& benchmark, const Spec& spec, Venue& venue) {
          return benchmark.pattern ? over_link<StagedLink>(benchmark, spec, venue)
                                   : benchmark.make_operation(spec, venue);
        },
    .staging_bytes = [](const Benchmark& benchmark, const Spec& spec,
                        std::uint64_t buffer_bytes) -> std::uint64_t {
      if (!is_on_device(spec.memory())) return 0;
      return benchmark.pattern ? StagedLink::staging_bytes(spec) : buffer_bytes + kTwinAlignment;
    }};

}  // namespace fabmark

#include <array>

#include "benchmarks/benchmark.hpp"
#include "gpu/gpu.hpp"

namespace fabmark {
namespace {

class DeviceCopy {
 public:
  DeviceCopy(const Spec& spec, Venue& /*venue*/) : bytes_(spec.bytes) {}

  void run(Slots& slots) const {
    gpu::copy(gpu::Lane::main, slots.receive, slots.send, bytes_);
    gpu::finish(gpu::Lane::main);
    slots.advance();
  }

 private:
  std::uint64_t bytes_;
};

constexpr Benchmark device_copy(std::string_view name, std::string_view summary, Sides sides) {
  return {.name = name,
          .summary = summary,
          .grouping = Grouping::alone,
          .accounting = [](const Spec& spec) { return Accounting{.bytes = static_cast<double>(spec.bytes)}; },
          .flow =
              [](const Spec& spec, bool /*as_root*/) {
                return Flow{{{Side::send, 0, spec.bytes, message_tile(0, 0)}},
                            {{Side::receive, 0, spec.bytes, message_tile(0, 0)}}};
              },
          .make_operation = make_timed<DeviceCopy>,
          .copies = sides};
}

}  // namespace

std::span<const Benchmark> device_copy_benchmarks() {
  static constexpr std::array kCopies{
      device_copy("copy-to-device", "a copy from pinned host memory to the GPU",
                  {Memory::pinned, Memory::cuda}),
      device_copy("copy-to-host", "a copy from the GPU to pinned host memory",
                  {Memory::cuda, Memory::pinned}),
      device_copy("copy-on-device", "a copy within the GPU", {Memory::cuda, Memory::cuda}),
  };
  return kCopies;
}

}  // namespace fabmark

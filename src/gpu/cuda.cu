#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <stdexcept>

#include "gpu/busy_work.hpp"
#include "gpu/gpu.hpp"
#include "gpu/tiling.hpp"

namespace fabmark::gpu {
namespace {

constexpr unsigned kBlock = 256;

struct Device {
  int number = 0;
  cudaDeviceProp properties{};
  std::array<cudaStream_t, 4> streams{};
  unsigned long long* difference = nullptr;
  std::byte* cache_filler = nullptr;
  std::map<std::pair<const std::byte*, std::size_t>, std::byte*> tiles;
} device;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
}

cudaStream_t stream(Lane lane) { return device.streams.at(static_cast<std::size_t>(lane)); }

std::string dotted(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

const std::byte* on_device(HostTile tile) {
  std::byte*& known = device.tiles[{tile.data(), tile.size()}];
  if (known == nullptr) {
    const std::vector<std::byte> wide = widen(tile);
    check(cudaMalloc(&known, wide.size()));
    copy(Lane::main, known, wide.data(), wide.size());
    finish(Lane::main);
  }
  return known;
}

unsigned blocks_for(std::uint64_t words) {
  return static_cast<unsigned>(
      std::min<std::uint64_t>(words / kBlock + 1, 8 * device.properties.multiProcessorCount));
}

template <class Word>
__global__ void fill_kernel(Stretch<Word> stretch) {
  stretch.fill(blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
}

template <class Word>
__global__ void compare_kernel(Stretch<Word> stretch, unsigned long long* difference) {
  const unsigned long long found =
      stretch.compare(blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
  if (found != Stretch<Word>::kNoDifference) atomicMin(difference, found);
}

// The compiler cannot know that nothing is ever stored.
__global__ void compute_kernel(std::uint64_t steps, unsigned long long* sink) {
  if (busy_work(steps) == 0) *sink = 0;
}

__global__ void empty_kernel() {}

std::string format_versions() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  return "driver for CUDA " + dotted(driver) + ", runtime " + dotted(CUDART_VERSION);
}

// Throws if the build has no code that the selected device and its driver can run.
void check_kernel_launch() {
  empty_kernel<<<1, 1, 0, stream(Lane::main)>>>();
  const cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return finish(Lane::main);
  const std::string architecture = std::to_string(10 * device.properties.major + device.properties.minor);
  throw std::runtime_error(std::string("the kernels of this build cannot run on ") + device.properties.name +
                           " (" + format_versions() + "): " + cudaGetErrorString(error) +
                           "; build with CUDAARCHS=" + architecture);
}

}  // namespace

std::string why_unavailable() {
  int driver = 0;
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess && count > 0) return "";
  cudaDriverGetVersion(&driver);
  if (driver == 0 || error == cudaErrorStubLibrary) return "there is no NVIDIA driver";
  if (error == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver is for CUDA " + dotted(driver) + ", and this build needs " +
           dotted(CUDART_VERSION);
  }
  if (error == cudaSuccess || error == cudaErrorNoDevice)
    return "no GPU is visible (see CUDA_VISIBLE_DEVICES)";
  return std::string("the NVIDIA driver does not work: ") + cudaGetErrorString(error);
}

Identity select(int number) {
  int count = 0;
  check(cudaGetDeviceCount(&count));
  device.number = number % count;
  check(cudaSetDevice(device.number));
  check(cudaGetDeviceProperties(&device.properties, device.number));
  for (cudaStream_t& one : device.streams) check(cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking));
  check(cudaMalloc(&device.difference, sizeof *device.difference));
  check_kernel_launch();

  std::string uuid = "GPU";
  for (int i = 0; i < 16; ++i) {
    std::array<char, 3> digits{};
    std::snprintf(digits.data(), digits.size(), "%02x",
                  static_cast<unsigned char>(device.properties.uuid.bytes[i]));
    uuid.append(i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "").append(digits.data());
  }
  std::array<char, 32> pci_address{};
  check(cudaDeviceGetPCIBusId(pci_address.data(), pci_address.size(), device.number));
  return {device.properties.name, uuid, pci_address.data(), format_versions()};
}

std::uint64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

std::byte* allocate(Space space, std::uint64_t bytes) {
  void* address = nullptr;
  const cudaError_t error = space == Space::pinned   ? cudaMallocHost(&address, bytes)
                            : space == Space::device ? cudaMalloc(&address, bytes)
                                                     : cudaMallocManaged(&address, bytes);
  return error == cudaSuccess ? static_cast<std::byte*>(address) : nullptr;
}

void release(Space space, std::byte* address) {
  space == Space::pinned ? cudaFreeHost(address) : cudaFree(address);
}

void copy(Lane lane, std::byte* to, const std::byte* from, std::uint64_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream(lane)));
}

void fill(std::byte* at, std::uint64_t bytes, HostTile tile) {
  for_stretches(at, bytes, on_device(tile), tile.size(), [](auto stretch) {
    fill_kernel<<<blocks_for(stretch.end - stretch.first), kBlock, 0, stream(Lane::main)>>>(stretch);
  });
  check(cudaGetLastError());
}

std::optional<Difference> compare(const std::byte* at, std::uint64_t bytes, HostTile tile) {
  unsigned long long found = 0;
  check(cudaMemsetAsync(device.difference, 0xFF, sizeof found, stream(Lane::main)));
  for_stretches(at, bytes, on_device(tile), tile.size(), [](auto stretch) {
    compare_kernel<<<blocks_for(stretch.end - stretch.first), kBlock, 0, stream(Lane::main)>>>(
        stretch, device.difference);
  });
  check(cudaGetLastError());
  check(cudaMemcpyAsync(&found, device.difference, sizeof found, cudaMemcpyDeviceToHost, stream(Lane::main)));
  finish(Lane::main);
  if (found == Stretch<Wide>::kNoDifference) return std::nullopt;
  return Difference{found >> 8, static_cast<std::byte>(found)};
}

void move_managed(const std::byte* at, std::uint64_t bytes, bool to_host) {
  if (bytes == 0) return;
#if CUDART_VERSION >= 13000
  const cudaMemLocation location{to_host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                 device.number};
  check(cudaMemPrefetchAsync(at, bytes, location, 0, stream(Lane::main)));
#else
  check(cudaMemPrefetchAsync(at, bytes, to_host ? cudaCpuDeviceId : device.number, stream(Lane::main)));
#endif
}

// CUDA cannot drop lines from L2, so other lines push them out.
void flush_cache() {
  const std::size_t bytes = 2 * static_cast<std::size_t>(device.properties.l2CacheSize);
  if (device.cache_filler == nullptr) check(cudaMalloc(&device.cache_filler, bytes));
  check(cudaMemsetAsync(device.cache_filler, 0, bytes, stream(Lane::main)));
}

void compute(std::uint64_t steps) {
  compute_kernel<<<device.properties.multiProcessorCount, kBlock, 0, stream(Lane::compute)>>>(
      steps, device.difference);
  check(cudaGetLastError());
}

void finish(Lane lane) { check(cudaStreamSynchronize(stream(lane))); }

void* main_stream() { return stream(Lane::main); }

Marker make_marker() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return {event, cudaEventDestroy};
}

void place(const Marker& marker, Lane lane) {
  check(cudaEventRecord(static_cast<cudaEvent_t>(marker.get()), stream(lane)));
}

bool has_passed(const Marker& marker) {
  const cudaError_t state = cudaEventQuery(static_cast<cudaEvent_t>(marker.get()));
  if (state != cudaErrorNotReady) check(state);
  return state == cudaSuccess;
}

}  // namespace fabmark::gpu

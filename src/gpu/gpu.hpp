#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

// All that fabmark asks of a GPU. A program links one implementation: cuda.cu, absent.cpp, or the tests' own.
// Failures throw std::runtime_error.
namespace fabmark::gpu {

// Which of CUDA in the build, a driver and a device is missing; empty if none is.
std::string why_unavailable();

struct Identity {
  std::string name;
  std::string uuid;
  std::string pci_address;
  std::string versions;  // of driver and runtime
};

// Takes the visible device with this number, counting round. Call it before the functions below.
Identity select(int number);

enum class Space { pinned, device, managed };

std::uint64_t free_bytes();
// Null where there is no room.
std::byte* allocate(Space space, std::uint64_t bytes);
void release(Space space, std::byte* address);

// Work is done in order within a lane, and the lanes overlap.
enum class Lane { main, to_host, to_device, compute };

// A tile in host memory, which stays at its address.
using HostTile = std::span<const std::byte>;

// These only queue their work, on the main lane unless they take one.
void copy(Lane lane, std::byte* to, const std::byte* from, std::uint64_t bytes);
void fill(std::byte* at, std::uint64_t bytes, HostTile tile);
void move_managed(const std::byte* at, std::uint64_t bytes, bool to_host);
void flush_cache();
// Queues so many steps of busy_work on every multiprocessor, on the compute lane.
void compute(std::uint64_t steps);

void finish(Lane lane);
// The main lane as a cudaStream_t.
void* main_stream();

struct Difference {
  std::uint64_t offset;
  std::byte actual;
};

// The first byte that is not what `fill` would write.
std::optional<Difference> compare(const std::byte* at, std::uint64_t bytes, HostTile tile);

// A place in a lane's queue.
using Marker = std::shared_ptr<void>;
Marker make_marker();
void place(const Marker& marker, Lane lane);
bool has_passed(const Marker& marker);

}  // namespace fabmark::gpu

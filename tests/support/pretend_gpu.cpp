// A GPU for tests. Its work is done as late as the interface allows, so a missing wait gives wrong data.
// PRETEND_GPUS is the number of devices (2), and PRETEND_LOG makes it report computing and moves of managed
// memory.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <utility>

#include "gpu/busy_work.hpp"
#include "gpu/gpu.hpp"
#include "gpu/tiling.hpp"
#include "pretend_memory.hpp"

namespace fabmark::gpu {
namespace {

constexpr std::uint32_t kThreads = 3;

using Queue = std::deque<std::function<void()>>;

Queue& queue_of(Lane lane) {
  static std::array<Queue, 4> queues;
  return queues.at(static_cast<std::size_t>(lane));
}

void do_next(Lane lane) {
  queue_of(lane).front()();
  queue_of(lane).pop_front();
}

int device_count() {
  return std::getenv("PRETEND_GPUS") != nullptr ? std::stoi(std::getenv("PRETEND_GPUS")) : 2;
}

struct Place {
  Lane lane = Lane::main;
  bool passed = true;
};

}  // namespace

std::string why_unavailable() { return device_count() == 0 ? "no GPU is visible" : ""; }

Identity select(int number) {
  return {"pretend GPU", "GPU-" + std::to_string(number % device_count()), "0000:ff:00.0", "none"};
}

std::uint64_t free_bytes() { return std::uint64_t{1} << 30; }

std::byte* allocate(Space space, std::uint64_t bytes) {
  if (space == Space::pinned) return static_cast<std::byte*>(std::malloc(bytes));
  static auto* next = reinterpret_cast<std::byte*>(pretend::kFirstAddress);
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (mmap(next, bytes, PROT_NONE, flags, -1, 0) == MAP_FAILED ||
      mmap(pretend::behind(next), bytes, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) {
    return nullptr;
  }
  return std::exchange(next, next + free_bytes());
}

void release(Space space, std::byte* address) {
  if (space == Space::pinned) std::free(address);
}

void copy(Lane lane, std::byte* to, const std::byte* from, std::uint64_t bytes) {
  queue_of(lane).emplace_back([=] { std::memcpy(pretend::behind(to), pretend::behind(from), bytes); });
}

void fill(std::byte* at, std::uint64_t bytes, HostTile tile) {
  queue_of(Lane::main).emplace_back([=] {
    for_stretches(pretend::behind(at), bytes, widen(tile).data(), tile.size(), [](auto stretch) {
      for (std::uint32_t thread = 0; thread < kThreads; ++thread) stretch.fill(thread, kThreads);
    });
  });
}

std::optional<Difference> compare(const std::byte* at, std::uint64_t bytes, HostTile tile) {
  finish(Lane::main);
  std::uint64_t found = Stretch<Wide>::kNoDifference;
  for_stretches(pretend::behind(at), bytes, widen(tile).data(), tile.size(), [&](auto stretch) {
    for (std::uint32_t thread = 0; thread < kThreads; ++thread)
      found = std::min(found, stretch.compare(thread, kThreads));
  });
  if (found == Stretch<Wide>::kNoDifference) return std::nullopt;
  return Difference{found >> 8, static_cast<std::byte>(found)};
}

void move_managed(const std::byte* /*at*/, std::uint64_t /*bytes*/, bool to_host) {
  if (std::getenv("PRETEND_LOG") != nullptr)
    std::fputs(to_host ? "moved to host\n" : "moved to device\n", stderr);
}

void flush_cache() {}

void compute(std::uint64_t steps) {
  static bool told = std::getenv("PRETEND_LOG") == nullptr;
  if (!std::exchange(told, true)) std::fputs("computed on the device\n", stderr);
  queue_of(Lane::compute).emplace_back([=] { [[maybe_unused]] volatile const auto kept = busy_work(steps); });
}

void finish(Lane lane) {
  while (!queue_of(lane).empty()) do_next(lane);
}

// The pretend NCCL queues its work here.
void* main_stream() { return &queue_of(Lane::main); }

Marker make_marker() { return std::make_shared<Place>(); }

void place(const Marker& marker, Lane lane) {
  auto* const spot = static_cast<Place*>(marker.get());
  *spot = {lane, false};
  queue_of(lane).emplace_back([spot] { spot->passed = true; });
}

bool has_passed(const Marker& marker) {
  const auto* const spot = static_cast<Place*>(marker.get());
  if (!spot->passed) do_next(spot->lane);
  return spot->passed;
}

}  // namespace fabmark::gpu

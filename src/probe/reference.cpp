#include "probe/reference.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <random>

#include "model/units.hpp"
#include "stats/quantiles.hpp"

namespace fabmark {

struct alignas(256) ReferenceProbe::Line {
  std::atomic<std::uint64_t> value;
};

namespace {

// Each line has its home in another slice of the cache, so one alone would be a matter of luck.
constexpr std::size_t kLines = 16;
constexpr int kTripsPerLine = 8;
constexpr std::size_t kSharedBytes = 4096;
constexpr std::size_t kCopyBytes = 256 * kKiB;

double nanoseconds_of(auto&& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

void* map_shared(const std::string& name, int flags) {
  const int file = shm_open(name.c_str(), O_RDWR | flags, S_IRUSR | S_IWUSR);
  if (file < 0) return nullptr;
  // Reserving the page now turns a full /dev/shm into a refusal instead of a crash.
  void* const memory = posix_fallocate(file, 0, kSharedBytes) == 0
                           ? mmap(nullptr, kSharedBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? nullptr : memory;
}

}  // namespace

ReferenceProbe::ReferenceProbe(const World& world, const Placement& placement)
    : rank_(world.rank()), copied_(rank_ == 0 ? 2 * kCopyBytes : 0) {
  static_assert(kLines * sizeof(Line) == kSharedBytes);
  const std::vector<int> residents = placement.on_machine_of(0);
  if (residents.size() < 2) return;
  neighbour_ = residents[1];
  const std::vector<int> pair{0, neighbour_};
  if ((rank_ != 0 && rank_ != neighbour_) || !placement.sharing_cores(pair).empty()) return;

  const Channel channel = world.channel(pair, Waiting::yield);
  const std::string name = fmt::format("/fabmark-{:08x}", channel.broadcast_one(std::random_device{}()));
  void* memory = channel.leads() ? map_shared(name, O_CREAT | O_EXCL) : nullptr;
  if (channel.broadcast_one(memory != nullptr) && !channel.leads()) memory = map_shared(name, 0);
  const bool either_failed = channel.largest(memory == nullptr ? 1 : 0) != 0;
  if (channel.leads()) shm_unlink(name.c_str());
  if (!either_failed) {
    lines_ = static_cast<Line*>(memory);
  } else if (memory != nullptr) {
    munmap(memory, kSharedBytes);
  }
}

ReferenceProbe::~ReferenceProbe() {
  if (lines_ != nullptr) munmap(lines_, kSharedBytes);
}

ReferenceSample ReferenceProbe::sample(std::span<const int> team) {
  ReferenceSample sample;
  if (lines_ != nullptr && std::ranges::contains(team, neighbour_)) {
    sample.cache_line_ns = time_cache_line();
  }
  if (rank_ == 0) sample.copy_mb_s = time_copy();
  return sample;
}

double ReferenceProbe::time_copy() {
  std::vector<double> times(7);
  for (double& time : times) {
    time = nanoseconds_of([&] { std::memcpy(&copied_[kCopyBytes], copied_.data(), kCopyBytes); });
  }
  return 1e3 * kCopyBytes / median(times);
}

double ReferenceProbe::time_cache_line() {
  const auto await = [](const Line& line, std::uint64_t value) {
    // Unbound ranks can land on one core for a while.
    for (unsigned spins = 1; line.value.load(std::memory_order_acquire) != value; ++spins) {
      if (spins % 16384 == 0) sched_yield();
    }
  };
  std::vector<double> times;
  for (Line& line : std::span(lines_, kLines)) {
    times.push_back(nanoseconds_of([&] {
      for (int trip = 0; trip < kTripsPerLine; ++trip, serial_ += 2) {
        if (rank_ == 0) {
          line.value.store(serial_ + 1, std::memory_order_release);
          await(line, serial_ + 2);
        } else {
          await(line, serial_ + 1);
          line.value.store(serial_ + 2, std::memory_order_release);
        }
      }
    }));
  }
  return interquartile_mean(times) / kTripsPerLine;
}

}  // namespace fabmark

#include "probe/in_flight.hpp"

#include <algorithm>
#include <bit>

#include "measure/clock.hpp"

namespace fabmark {
namespace {

// The shortest time, on the pair's first rank, to send `payload` and get an empty reply.
Nanoseconds time_acknowledged_send(const Channel& pair, std::span<std::byte> payload, int repetition_count) {
  Nanoseconds min_ns = INT64_MAX;
  for (int repetition = 0; repetition < repetition_count; ++repetition) {
    const Nanoseconds start = now();
    if (pair.leads()) {
      pair.send(payload, 1);
      pair.receive(payload.first(0), 1);
    } else {
      pair.receive(payload, 0);
      pair.send(payload.first(0), 0);
    }
    min_ns = std::min(min_ns, now() - start);
  }
  return pair.broadcast_one(min_ns);
}

std::uint64_t measure_pair(const Channel& pair) {
  std::vector<std::byte> buffer(kMinInFlightBytes);
  const Nanoseconds round_trip_ns = time_acknowledged_send(pair, std::span(buffer).first(0), 5);
  // The transfer grows until it is long enough to show the rate.
  for (std::size_t bytes = 128 * kKiB;; bytes *= 4) {
    const Nanoseconds transfer_ns =
        time_acknowledged_send(pair, std::span(buffer).first(bytes), 3) - round_trip_ns;
    if (transfer_ns < 10 * round_trip_ns && bytes < buffer.size()) continue;
    return compute_in_flight_bytes(
        static_cast<double>(bytes) / static_cast<double>(std::max<Nanoseconds>(transfer_ns, 1)),
        static_cast<double>(round_trip_ns));
  }
}

}  // namespace

std::uint64_t compute_in_flight_bytes(double bytes_per_ns, double round_trip_ns) {
  constexpr double kRoundTripCount = 50;
  const double bytes = std::clamp<double>(kRoundTripCount * round_trip_ns * bytes_per_ns, kMinInFlightBytes,
                                          kMaxInFlightBytes);
  return std::bit_ceil(static_cast<std::uint64_t>(bytes));
}

std::uint64_t measure_in_flight_bytes(const World& world, const Placement& placement) {
  // Host memory within one host never needs more than the minimum.
  if (placement.hosts().size() < 2) return kMinInFlightBytes;
  const std::vector<int> pair = placement.pairs(1);
  const std::uint64_t bytes =
      std::ranges::contains(pair, world.rank()) ? measure_pair(world.channel(pair, Waiting::yield)) : 0;
  return world.everyone(Waiting::nap).broadcast_one(bytes);
}

}  // namespace fabmark

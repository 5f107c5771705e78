#pragma once

#include <cstdint>

#include "comm/world.hpp"
#include "model/units.hpp"
#include "probe/placement.hpp"

// How many bytes a window of messages must hold, so that its fixed cost does not show in a bandwidth.
namespace fabmark {

inline constexpr std::uint64_t kMinInFlightBytes = 8 * kMiB;
// 640 us at 400 GB/s. Device memory always gets this much, since the probe cannot pass it to MPI.
inline constexpr std::uint64_t kMaxInFlightBytes = 256 * kMiB;

// The bytes that pass in 50 round trips, as a power of two between the limits above.
std::uint64_t compute_in_flight_bytes(double bytes_per_ns, double round_trip_ns);

// Times the path of the job's first pair. It is collective, and every rank gets the same answer.
std::uint64_t measure_in_flight_bytes(const World& world, const Placement& placement);

}  // namespace fabmark

#pragma once

#include "benchmarks/one_sided/traffic.hpp"

namespace fabmark::rma {

// How long a busy target stays out of the library, from the start of an operation.
inline constexpr Nanoseconds kBusyTime = kMillisecond;

// One-sided calls on a window that is already there.
std::unique_ptr<Operation> make_access(Call call, Route route, const Spec& spec, Venue& venue);

}  // namespace fabmark::rma

#pragma once

#include <array>

#include "benchmarks/layers/layers.hpp"

// Which points have which modes.
namespace fabmark {

// In the order of Mode.
inline constexpr std::array<std::string_view, 3> kModeNames{"blocking", "nonblocking", "persistent"};

inline std::string_view name_of(Mode mode) { return kModeNames.at(static_cast<std::size_t>(mode)); }

// Why this benchmark or layer has no such mode; empty if both have it. What knows nothing of modes has only
// the default.
std::string mode_obstacle(const Benchmark& benchmark, const Layer& layer, Mode mode);

// A message pattern over plain MPI, in the mode of `spec`.
std::unique_ptr<Operation> over_mpi_in_mode(const Benchmark& benchmark, const Spec& spec, Venue& venue);

}  // namespace fabmark

#pragma once

#include "benchmarks/benchmark.hpp"

namespace fabmark {

// Skips `one` unless it is on the mpi layer and in the blocking mode. Returns whether it is still measured.
bool keep_if_plain_mpi(Case& one, std::string_view what);

// An `adjust` for benchmarks that call MPI themselves.
void needs_plain_mpi(Case& one, const Spec& spec);

// The spec for an MpiLink that has room for `messages` posted sends and as many receives.
Spec with_room_for(Spec spec, int messages);

}  // namespace fabmark

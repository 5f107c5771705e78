#pragma once

#include "benchmarks/benchmark.hpp"

namespace fabmark {

// Why this legal point would take the whole run down under this MPI library; empty if it is not known to.
std::string known_library_fault(const Benchmark& benchmark, const Spec& spec);

}  // namespace fabmark

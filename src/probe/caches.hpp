#pragma once

#include <cstdint>
#include <vector>

namespace fabmark {

// The data caches of the core that runs this thread, from the first level up. Known only on rank 0.
std::vector<std::uint64_t> cache_sizes();

}  // namespace fabmark

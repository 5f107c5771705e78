#include "memory/allocator.hpp"

#include <cstdlib>

#include "model/units.hpp"

namespace fabmark {

// glibc returns memory to the kernel by limits that grow with the largest block ever freed, up to 32 MiB.
// Unlike mallopt, this leaves alone the limits that a user has set.
void settle_allocator() {
  void* volatile const block = std::malloc(31 * kMiB);
  std::free(block);
}

}  // namespace fabmark

#include <stdexcept>

#include "gpu/gpu.hpp"

// For a build without the CUDA toolkit. Callers ask `why_unavailable` before anything else.
namespace fabmark::gpu {
namespace {

[[noreturn]] void refuse() { throw std::runtime_error(why_unavailable()); }

}  // namespace

std::string why_unavailable() { return "this fabmark was built without CUDA"; }

Identity select(int) { refuse(); }
std::uint64_t free_bytes() { refuse(); }
std::byte* allocate(Space, std::uint64_t) { refuse(); }
void release(Space, std::byte*) { refuse(); }
void copy(Lane, std::byte*, const std::byte*, std::uint64_t) { refuse(); }
void fill(std::byte*, std::uint64_t, HostTile) { refuse(); }
void move_managed(const std::byte*, std::uint64_t, bool) { refuse(); }
void flush_cache() { refuse(); }
void compute(std::uint64_t) { refuse(); }
void finish(Lane) { refuse(); }
void* main_stream() { refuse(); }
std::optional<Difference> compare(const std::byte*, std::uint64_t, HostTile) { refuse(); }
Marker make_marker() { refuse(); }
void place(const Marker&, Lane) { refuse(); }
bool has_passed(const Marker&) { refuse(); }

}  // namespace fabmark::gpu

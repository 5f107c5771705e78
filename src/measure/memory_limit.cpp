#include "measure/memory_limit.hpp"

#include <algorithm>
#include <numeric>

#include "measure/workspace.hpp"
#include "model/error.hpp"
#include "model/units.hpp"
#include "probe/host_limits.hpp"

namespace fabmark {
namespace {

// The rest is for the library, page tables and the system.
constexpr double kUsableShare = 0.9;

// Memory that some ranks share.
struct Pool {
  std::string name;
  Channel sharers;
  std::uint64_t available;
  bool (*holds)(Memory);
  bool has_library_scratch;
};

// Each rank keeps one buffer of each kind, as large as its largest case needs. Returns every case's own need,
// and then the need of those buffers together.
std::vector<double> needs_in(const Pool& pool, const Plan& plan) {
  std::vector<double> needs;
  ByMemory<double> largest{};
  for (const Case& one : plan.cases) {
    const auto own = memory_needs(one);
    needs.push_back(0);
    for (const Memory memory : kMemories) {
      const bool has_scratch =
          pool.has_library_scratch && memory == Memory::host && own[one.memory.first] > 0;
      const double need = (pool.holds(memory) ? static_cast<double>(own[memory]) : 0) +
                          (has_scratch ? one.library_scratch * static_cast<double>(one.point.bytes) : 0);
      needs.back() += need;
      largest[memory] = std::max(largest[memory], need);
    }
  }
  needs.push_back(std::accumulate(largest.begin(), largest.end(), 0.0));
  return needs;
}

void add_up(std::vector<double>& values, const Channel& channel) {
  channel.reduce(std::span(values), [](double& into, double other) { into += other; });
  channel.broadcast(std::span(values));
}

// The hungriest case goes, until the rest fit.
void fit_into(const Pool& pool, Plan& plan, const Channel& everyone, bool must_fit) {
  const double usable = pool.sharers.broadcast_one(kUsableShare * static_cast<double>(pool.available));
  while (true) {
    std::vector<double> needs = needs_in(pool, plan);
    add_up(needs, pool.sharers);
    const double together = needs.back();
    needs.pop_back();

    const std::int64_t mine = together > usable ? std::ranges::max_element(needs) - needs.begin() : -1;
    const std::int64_t hungriest = everyone.largest(mine);
    if (hungriest < 0) return;
    const std::string reason = everyone.first_text(
        mine != hungriest ? ""
                          : fmt::format("needs {} of memory for the {} on {}, which can spare {}",
                                        format_memory(static_cast<std::uint64_t>(std::min(together, 1e19))),
                                        counted(pool.sharers.size(), "rank"), pool.name,
                                        format_memory(static_cast<std::uint64_t>(usable))));
    Case& one = plan.cases[hungriest];
    if (must_fit) throw UsageError("{} {}; ask for smaller --sizes", describe(one.point), reason);
    one.skipped = reason;
  }
}

}  // namespace

void fit_into_memory(Plan& plan, const World& world, const Placement& placement, bool must_fit) {
  const Seat& seat = placement[world.rank()];
  const Pool host{std::string(seat.host()),
                  world.channel(placement.on_machine_of(world.rank()), Waiting::yield),
                  available_host_memory(), [](Memory memory) { return memory != Memory::cuda; }, true};
  const Pool device{fmt::format("a GPU of {}", seat.host()),
                    world.channel(placement.on_gpu_of(world.rank()), Waiting::yield),
                    seat.has_gpu() ? gpu::free_bytes() : 0, is_on_device, false};
  fit_into(device, plan, world.everyone(), must_fit);
  fit_into(host, plan, world.everyone(), must_fit);
}

}  // namespace fabmark

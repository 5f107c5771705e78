#include "benchmarks/modes.hpp"

#include <fmt/format.h>

#include "benchmarks/messages/mpi_link.hpp"
#include "benchmarks/messages/persistent_link.hpp"

namespace fabmark {

std::string mode_obstacle(const Benchmark& benchmark, const Layer& layer, Mode mode) {
  if (mode == Mode::blocking) return "";
  if (benchmark.pattern == nullptr && !benchmark.has(kEveryMode))
    return fmt::format("{} has no {} mode", benchmark.name, name_of(mode));
  if (&layer != &kMpiLayer && (&layer != &kStagedLayer || benchmark.pattern != nullptr))
    return fmt::format("{} has no {} mode over {}", benchmark.name, name_of(mode), layer.name);
  if (mode == Mode::nonblocking && benchmark.has(kWindowed))
    return fmt::format("{} already posts non-blocking calls in its default mode", benchmark.name);
  return "";
}

std::unique_ptr<Operation> over_mpi_in_mode(const Benchmark& benchmark, const Spec& spec, Venue& venue) {
  const auto make = [&]<class Pattern>(Pattern) {
    if (spec.mode == Mode::persistent) return make_timed<PersistentPattern<Pattern>>(spec, venue);
    if (spec.mode == Mode::nonblocking)
      return make_timed<PointToPoint<Pattern, NonblockingLink>>(spec, venue);
    return over_link<MpiLink>(benchmark, spec, venue);
  };
  return std::visit(make, benchmark.pattern->kind);
}

}  // namespace fabmark

#include "benchmarks/plain_mpi.hpp"

#include <fmt/format.h>

#include "benchmarks/layers/layers.hpp"

namespace fabmark {

bool keep_if_plain_mpi(Case& one, std::string_view what) {
  const Series& series = one.point.series;
  if (series.layer != kMpiLayer.name) {
    one.skipped = fmt::format("{} needs --layer mpi", what);
  } else if (series.mode != Series().mode) {
    one.skipped = fmt::format("{} has no {} form", what, series.mode);
  }
  return one.skipped.empty();
}

void needs_plain_mpi(Case& one, const Spec& /*spec*/) { keep_if_plain_mpi(one, one.point.series.benchmark); }

Spec with_room_for(Spec spec, int messages) {
  spec.window = messages;
  return spec;
}

}  // namespace fabmark

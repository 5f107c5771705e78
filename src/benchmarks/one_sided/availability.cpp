#include "benchmarks/one_sided/availability.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/one_sided/window.hpp"

namespace fabmark::rma {
namespace {

std::string why_no_window(const std::string& kind, const std::vector<int>& members, const World& world) {
  const Communicator comm = communicator_of(members);
  if (!std::ranges::contains(members, world.rank())) return "";
  MPI_Comm_set_errhandler(comm.get(), MPI_ERRORS_RETURN);
  std::vector<std::byte> memory(4096);
  const Window window(creation_named(kind), memory.data(), memory.size(), comm.get());
  if (window.error() == MPI_SUCCESS) return "";

  return fmt::format("the library cannot make this kind of window between these ranks{}",
                     running_library().is_open_mpi() ? "; OMPI_MCA_osc=pt2pt or ucx may" : "");
}

}  // namespace

void skip_unavailable_windows(Plan& plan, const World& world) {
  std::map<std::pair<std::size_t, std::string>, std::string> reasons;
  for (Case& one : plan.cases) {
    const auto& variant = one.point.series.variant;
    const auto kind = variant.find(std::string(kCreationAxis.name));
    if (kind == variant.end() || !one.skipped.empty()) continue;
    const auto [reason, is_new] = reasons.try_emplace({one.team, kind->second});
    if (is_new)
      reason->second = world.everyone().first_text(why_no_window(kind->second, plan.teams[one.team], world));
    one.skipped = reason->second;
  }
}

}  // namespace fabmark::rma

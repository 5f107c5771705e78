#include "benchmarks/catalogue.hpp"

#include <algorithm>

#include "model/quantities.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

using Benchmarks = std::vector<const Benchmark*>;

Benchmarks pointers_to(std::initializer_list<std::span<const Benchmark>> tables) {
  Benchmarks pointers;
  for (const auto table : tables) {
    for (const Benchmark& benchmark : table) pointers.push_back(&benchmark);
  }
  return pointers;
}

Benchmarks named(std::initializer_list<std::string_view> names) {
  Benchmarks found = all_benchmarks();
  std::erase_if(found, [&](auto* one) { return !std::ranges::contains(names, one->name); });
  return found;
}

Benchmarks fit_for_any_launch() {
  Benchmarks found = all_benchmarks();
  std::erase_if(found, [](const Benchmark* one) { return one->copies.has_value(); });
  for (const Benchmark& one : own_launch_benchmarks()) std::erase(found, &one);
  return found;
}

}  // namespace

const Benchmarks& all_benchmarks() {
  static const Benchmarks all = pointers_to({
      point_to_point_benchmarks(),
      many_partner_benchmarks(),
      partitioned_benchmarks(),
      own_launch_benchmarks(),
      local_cost_benchmarks(),
      link_benchmarks(),
      contention_benchmarks(),
      collective_benchmarks(),
      one_sided_benchmarks(),
      device_copy_benchmarks(),
  });
  return all;
}

const std::vector<Suite>& all_suites() {
  static const std::vector<Suite> suites{
      {"standard", named({"latency", "bandwidth", "bi-bandwidth", "multi-bandwidth", "barrier", "bcast",
                          "gather", "allgather", "alltoall", "allreduce"})},
      {"pt2pt", pointers_to({point_to_point_benchmarks()})},
      {"patterns", pointers_to({many_partner_benchmarks(), partitioned_benchmarks()})},
      {"collectives", pointers_to({collective_benchmarks()})},
      {"broadcast-study", named({"bandwidth", "bcast", "bcast-pipelined"}),
       [](Request& request) {
         request.is_broadcast_study = true;
         if (request.sizes.empty()) request.sizes = parse_sizes("16KiB:4MiB:x4");
       }},
      {"congestion", named({"congested-latency", "congested-allreduce"}),
       [](Request& request) {
         request.own.try_emplace("load", std::vector<std::string>{"alltoall", "incast"});
       }},
      {"one-sided", pointers_to({one_sided_benchmarks()})},
      {"gpu-copies", pointers_to({device_copy_benchmarks()})},
      {"all", fit_for_any_launch()},
  };
  return suites;
}

void select_benchmarks(const std::vector<std::string>& names, Request& request) {
  std::vector<Suite> choices = all_suites();
  for (const Benchmark* benchmark : all_benchmarks()) choices.push_back({benchmark->name, {benchmark}});

  Benchmarks& selected = request.benchmarks;
  for (const std::string& name : names) {
    // MPI's own spelling, Reduce_scatter, is understood too.
    std::string ours = lower_case(name);
    std::ranges::replace(ours, '_', '-');
    const Suite& suite = find_named(choices, "benchmark or suite", ours);
    if (suite.set_defaults != nullptr && names.size() == 1) suite.set_defaults(request);
    for (const Benchmark* benchmark : suite.members) {
      if (!std::ranges::contains(selected, benchmark)) selected.push_back(benchmark);
    }
  }
}

}  // namespace fabmark

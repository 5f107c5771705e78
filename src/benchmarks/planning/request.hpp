#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "benchmarks/layers/layers.hpp"
#include "probe/in_flight.hpp"
#include "probe/placement.hpp"

namespace fabmark {

// What the user asked to have measured. An empty list means that axis's default.
struct Request {
  std::vector<const Benchmark*> benchmarks;
  std::vector<std::uint64_t> sizes;
  std::vector<int> ranks;
  std::vector<int> streams;
  std::vector<const Layer*> layers;
  std::vector<Mode> modes;
  std::vector<Sides> memories;
  std::vector<bool> resides_on_host;
  std::vector<std::string> buffers;
  std::vector<int> windows;
  std::vector<int> pairs;
  std::vector<const ElementType*> datatypes;
  std::vector<const Operator*> operators;
  std::vector<int> roots;
  std::vector<bool> uneven;
  std::vector<bool> after_barrier;
  std::vector<bool> validates_all;
  std::uint64_t in_flight_bytes = kMinInFlightBytes;  // of a default window in host memory
  std::optional<int> peers;
  std::vector<int> rank_order;  // if given, teams are cut from it, wherever its ranks are; it starts with 0
  std::optional<PeerManner> as_peer;
  bool in_place = false;
  bool is_broadcast_study =
      false;  // every team has the unicast pair's path, and what does not fit is left out
  std::map<std::string, std::vector<std::string>> own;  // by the name of an OwnAxis

  bool has_gpu_memory() const {
    return std::ranges::any_of(memories, [](Sides sides) { return sides != Sides{}; });
  }
};

// Every combination of the axes, as rank `rank` takes part in it. Throws the same UsageError on every rank.
Plan make_plan(const Request& request, const Placement& placement, int rank);

// For requests of one point each. `cases` gets the place of each in the plan.
Plan make_plan_of_points(std::span<const Request> requests, const Placement& placement, int rank,
                         std::vector<std::size_t>& cases);

// The same teams, with only these points.
using SizesBySeries = std::map<Series, std::vector<std::uint64_t>>;
Plan make_plan_at(const SizesBySeries& sizes, const Request& request, const Placement& placement, int rank);

}  // namespace fabmark

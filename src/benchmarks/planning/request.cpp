#include "benchmarks/planning/request.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "benchmarks/modes.hpp"
#include "benchmarks/planning/sweeps.hpp"
#include "benchmarks/planning/teams.hpp"
#include "model/quantities.hpp"

namespace fabmark {
namespace {

// OMB's 64 messages, but fewer large ones: `in_flight_bytes` fill the link, and more only take longer.
int get_default_window(const Spec& spec, std::uint64_t in_flight_bytes) {
  if (spec.sides.any(is_on_device)) in_flight_bytes = kMaxInFlightBytes;
  return static_cast<int>(
      std::clamp<std::uint64_t>(in_flight_bytes / std::max<std::uint64_t>(spec.bytes, 1), 2, 64));
}

std::string illegal_reduction(const Spec& spec) {
  if (spec.op == nullptr) return "";
  const bool legal = spec.op->is_bitwise ? spec.type->is_integer : spec.type->name != "byte";
  return legal ? "" : fmt::format("MPI does not define {} on {}", spec.op->name, spec.type->name);
}

class Planner {
 public:
  Planner(const Placement& placement, int rank) : placement_(placement), rank_(rank) {}

  Plan plan() && { return std::move(plan_); }
  std::size_t last_case() const { return last_case_; }

  void add(const Request& request, auto sizes_of) {
    request_ = &request;
    check_against_job();
    for (const Benchmark* benchmark : request_->benchmarks) {
      if (benchmark->grouping == Grouping::hosts) continue;  // see plan_links
      for (const Sweep& sweep : sweeps_of(*benchmark))
        add_sizes(*benchmark, sweep, sizes_of(*benchmark, sweep.series));
    }
  }

 private:
  void check_against_job() const {
    const int job = placement_.size();
    const auto check = [&](const std::vector<int>& values, int most, std::string_view option) {
      for (const int value : values) {
        if (value > most) throw UsageError("{} {} needs more than the job's {} ranks", option, value, job);
      }
    };
    check(request_->ranks, job, "--ranks");
    check(request_->pairs, job / 2, "--pairs");
    check(request_->streams, job / 2, "--streams");
    check(request_->roots, job - 1, "--root");
  }

  void note(const std::string& text) {
    if (!std::ranges::contains(plan_.notes, text)) plan_.notes.push_back(text);
  }

  std::size_t team_of(const Lineup& lineup) {
    std::vector<int> members;
    std::vector<int> sizes;
    for (const std::vector<int>& group : lineup.groups) {
      members.insert(members.end(), group.begin(), group.end());
      sizes.push_back(static_cast<int>(group.size()));
    }
    const auto [entry, is_new] = teams_.try_emplace(lineup.groups, plan_.teams.size());
    if (is_new) plan_.teams.push_back(members);
    if (sizes.size() > 1) plan_.group_sizes[entry->second] = sizes;
    return entry->second;
  }

  std::shared_ptr<const std::vector<int>> on_first_host(const std::vector<int>& group) const {
    std::vector<int> local = Placement::first_ranks(static_cast<int>(group.size()));
    std::erase_if(local,
                  [&](int rank) { return placement_[group[rank]].host() != placement_[group[0]].host(); });
    return std::make_shared<const std::vector<int>>(std::move(local));
  }

  std::vector<Sweep> sweeps_of(const Benchmark& benchmark) {
    std::vector<Sweep> sweeps{{.series = {.benchmark = std::string(benchmark.name)}}};
    const auto lineups =
        lineups_of(benchmark, *request_, placement_, [&](const std::string& text) { note(text); });
    multiply(sweeps, lineups, [&](Sweep& sweep, const Lineup& lineup) {
      sweep.team = team_of(lineup);
      sweep.obstacle = lineup.obstacle;
      sweep.series.streams = sweep.spec.streams = lineup.streams;
      sweep.series.ranks = sweep.spec.rank = sweep.spec.ranks = lineup.ranks;
      sweep.spec.shares_gpu = placement_.nccl_sees_shared_gpu(plan_.teams[sweep.team]);
      if (!lineup.obstacle.empty()) return;
      for (const std::vector<int>& group : std::span(lineup.groups).first(lineup.streams)) {
        if (const auto place = std::ranges::find(group, rank_); place != group.end())
          sweep.spec.rank = static_cast<int>(place - group.begin());
      }
      sweep.spec.on_first_host = on_first_host(lineup.groups.front());
      if (benchmark.load == nullptr) return;
      sweep.load_ranks = lineup.groups.back();
      sweep.series.variant["load-ranks"] = fmt::to_string(sweep.load_ranks.size());
    });
    vary_axes(benchmark, *request_, sweeps);
    return sweeps;
  }

  void add_sizes(const Benchmark& benchmark, const Sweep& sweep, const std::vector<std::uint64_t>& sizes) {
    const std::uint64_t unit = sweep.spec.type->size * (benchmark.has(kEqualShares) ? sweep.spec.ranks : 1);
    for (const std::uint64_t asked :
         benchmark.has(kOneElement) && !sizes.empty() ? std::vector{unit} : sizes) {
      const bool too_small = asked > 0 && asked < unit;
      if (too_small && request_->sizes.empty()) continue;
      const std::uint64_t bytes = too_small ? asked : asked - asked % unit;
      if (bytes != asked) {
        note(fmt::format("sizes of {} are rounded down to multiples of {} B", describe(sweep.series), unit));
      }
      const auto [entry, is_new] = planned_.try_emplace({sweep.series, bytes}, plan_.cases.size());
      last_case_ = entry->second;
      if (!is_new) continue;
      if (planned_.size() > kMostPoints) throw UsageError("more than the limit of {} points", kMostPoints);

      Spec spec = sweep.spec;
      spec.bytes = bytes;
      spec.times_calls_apart = request_->as_peer && request_->as_peer->times_calls_apart;
      if (benchmark.has(kWindowed) && request_->windows.empty())
        spec.window = get_default_window(spec, request_->in_flight_bytes);
      Case& one = plan_.cases.emplace_back(Case{.point = {sweep.series, bytes}, .team = sweep.team});
      one.skipped = too_small                 ? fmt::format("the smallest size is {} B", unit)
                    : !sweep.obstacle.empty() ? sweep.obstacle
                                              : obstacle(benchmark, *sweep.layer, spec);
      if (!one.skipped.empty()) continue;
      fill_in(one, benchmark, *sweep.layer, spec);
      if (benchmark.adjust != nullptr) benchmark.adjust(one, spec);
      if (sweep.layer->adjust != nullptr) sweep.layer->adjust(one, benchmark, spec);
      give_company(one, benchmark, sweep);
      if (request_->as_peer) measure_as_peer(one, *request_->as_peer);
    }
  }

  static void measure_as_peer(Case& one, const PeerManner& manner) {
    one.as_peer = manner;
    one.company = Company::none;
    if (manner.back_to_back && one.after_barrier) one.timed_singly = false;
    if (!manner.percentiles.empty()) one.timed_singly = true;
  }

  void give_company(Case& one, const Benchmark& benchmark, const Sweep& sweep) const {
    // Writing buffers between operations would leave gaps, in which the other streams run alone.
    const bool can_run_free =
        !one.prepared_each_time && !one.lies_apart() && !one.after_barrier && !benchmark.has(kOneSided);
    if (sweep.series.streams > 1 && can_run_free) one.company = Company::streams;
    if (benchmark.load == nullptr) return;
    one.company = Company::load;
    const auto place = std::ranges::find(sweep.load_ranks, rank_);
    if (place == sweep.load_ranks.end()) return;
    const auto ranks = static_cast<int>(sweep.load_ranks.size());
    const Spec spec{.bytes = std::clamp(2 * kMiB / (ranks - 1), 4 * kKiB, kMiB),
                    .ranks = ranks,
                    .rank = static_cast<int>(place - sweep.load_ranks.begin()),
                    .own = sweep.spec.own};
    fill_in_own_part(one, *benchmark.load, kMpiLayer, spec);
  }

  static std::string obstacle(const Benchmark& benchmark, const Layer& layer, Spec spec) {
    if (benchmark.load != nullptr && spec.after_barrier) return "under load there is no common start";
    if (spec.root >= spec.ranks) return fmt::format("there is no rank {} among {}", spec.root, spec.ranks);
    if (std::string reason = illegal_reduction(spec); !reason.empty()) return reason;
    if (std::string reason = mode_obstacle(benchmark, layer, spec.mode); !reason.empty()) return reason;
    spec.rank = 0;  // every rank must come to the same answer
    if (std::string reason = layer.obstacle(benchmark, spec); !reason.empty()) return reason;
    return benchmark.obstacle != nullptr ? benchmark.obstacle(spec) : "";
  }

  static void fill_in(Case& one, const Benchmark& benchmark, const Layer& layer, const Spec& spec) {
    one.accounting = benchmark.accounting(spec);
    one.timed_singly = one.is_collective = benchmark.has(kCollective);
    one.validates_all = spec.validates_all;
    one.prepared_each_time = (spec.in_place && benchmark.has(kOverwrites)) || spec.sides.any(is_managed);
    one.rotates_root = spec.root == kRotatingRoot;
    one.after_barrier = spec.after_barrier;
    one.slots_per_operation = spec.window;
    one.reduces = benchmark.has(kReduces);
    one.library_scratch = benchmark.has(kOverwrites) && (benchmark.has(kReduces) || spec.in_place) ? 1 : 0;
    if (spec.rank < spec.ranks) fill_in_own_part(one, benchmark, layer, spec);
  }

  static void fill_in_own_part(Case& one, const Benchmark& benchmark, const Layer& layer, const Spec& spec) {
    // The far end of a pair stops its clock half a trip early.
    one.in_rank_mean = benchmark.grouping == Grouping::everyone || spec.rank < (spec.ranks + 1) / 2;
    one.memory = benchmark.copies.value_or(Sides{spec.memory(), spec.memory()});
    one.flow = [&benchmark, spec](bool as_root) { return benchmark.flow(spec, as_root); };
    one.make_operation = [&benchmark, &layer, spec](Venue& venue) {
      return layer.make_operation(benchmark, spec, venue);
    };
    for (const bool as_root : {false, true}) {
      if (!spec.can_be(as_root)) continue;
      const Flow flow = one.flow(as_root);
      one.send_bytes = std::max(one.send_bytes, flow.extent(Side::send));
      one.receive_bytes = std::max(one.receive_bytes, flow.extent(Side::receive));
    }
    if (layer.staging_bytes != nullptr)
      one.staging_bytes = layer.staging_bytes(benchmark, spec, one.send_bytes + one.receive_bytes);
  }

  const Request* request_ = nullptr;
  const Placement& placement_;
  int rank_;
  Plan plan_;
  std::map<std::vector<std::vector<int>>, std::size_t> teams_;
  std::map<Point, std::size_t> planned_;
  std::size_t last_case_ = 0;
};

std::vector<std::uint64_t> sizes_asked(const Request& request, const Benchmark& benchmark) {
  if (benchmark.has(kSizeless)) return {0};
  if (!request.sizes.empty()) return request.sizes;
  if (!benchmark.usual_sizes.empty()) return parse_sizes(benchmark.usual_sizes);
  return parse_sizes(benchmark.has(kCollective) ? "1:1MiB" : "1:4MiB");
}

}  // namespace

Plan make_plan(const Request& request, const Placement& placement, int rank) {
  std::vector<std::size_t> unused;
  return make_plan_of_points({&request, 1}, placement, rank, unused);
}

Plan make_plan_of_points(std::span<const Request> requests, const Placement& placement, int rank,
                         std::vector<std::size_t>& cases) {
  Planner planner(placement, rank);
  for (const Request& request : requests) {
    planner.add(request, [&](const Benchmark& benchmark, const Series& /*series*/) {
      return sizes_asked(request, benchmark);
    });
    cases.push_back(planner.last_case());
  }
  return std::move(planner).plan();
}

Plan make_plan_at(const SizesBySeries& sizes, const Request& request, const Placement& placement, int rank) {
  Planner planner(placement, rank);
  planner.add(request, [&](const Benchmark& /*benchmark*/, const Series& series) {
    return sizes.contains(series) ? sizes.at(series) : std::vector<std::uint64_t>();
  });
  return std::move(planner).plan();
}

}  // namespace fabmark

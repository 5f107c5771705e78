#include <algorithm>
#include <array>

#include "benchmarks/collectives/shapes.hpp"
#include "benchmarks/messages/message_patterns.hpp"

// Broadcasts back to back, and benchmarks that run under other ranks' load.
namespace fabmark {
namespace {

class PipelinedBcast {
 public:
  PipelinedBcast(const Spec& spec, Venue& venue) : spec_(spec), size_(spec), comm_(venue.comm) {}

  bool is_root(std::uint64_t number) const { return spec_.root_of(number) == spec_.rank; }
  void aim(const Slots& /*slots*/, std::uint64_t number) { root_ = spec_.root_of(number); }
  void run(Slots& slots) {
    for (int i = 0; i < spec_.window; ++i, slots.advance())
      MPI_Bcast(slots.receive, size_.count, size_.type, root_, comm_);
  }

 private:
  Spec spec_;
  Count size_;
  MPI_Comm comm_;
  int root_ = 0;
};

constexpr OwnAxis kLoadAxis{
    .name = "load", .help = "What the other ranks do", .values = "alltoall,incast", .stores_default = true};
constexpr std::array kLoadAxes{&kLoadAxis};

// Every rank of the load sends a block to each target: all the others, or only the first.
class LoadStep {
 public:
  LoadStep(const Spec& spec, Venue& venue)
      : flow_(flow(spec, false)),
        comm_(venue.comm),
        requests_(flow_.inputs.size() + flow_.outputs.size()),
        bytes_(spec.bytes) {}

  // A block lies at the position of the rank at its other end.
  static Flow flow(const Spec& spec, bool /*as_root*/) {
    const bool to_all = spec.value_of(kLoadAxis) == "alltoall";
    Flow flow;
    for (int other = 0; other < spec.ranks; ++other) {
      if (other != spec.rank && (to_all || other == 0))
        flow.inputs.push_back(pattern::sent(spec, other, other));
      if (other != spec.rank && (to_all || spec.rank == 0))
        flow.outputs.push_back(pattern::received(spec, other, other));
    }
    return flow;
  }

  void run(Slots& slots) {
    MPI_Request* request = requests_.data();
    const auto count = static_cast<int>(bytes_);
    for (const Region& block : flow_.outputs)
      MPI_Irecv(slots.receive + block.offset, count, MPI_BYTE, static_cast<int>(block.offset / bytes_),
                kDataTag, comm_, request++);
    for (const Region& block : flow_.inputs)
      MPI_Isend(slots.send + block.offset, count, MPI_BYTE, static_cast<int>(block.offset / bytes_), kDataTag,
                comm_, request++);
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    slots.advance();
  }

 private:
  Flow flow_;
  MPI_Comm comm_;
  std::vector<MPI_Request> requests_;
  std::uint64_t bytes_;
};

Benchmark under_load(std::string_view name, std::string_view summary, const Benchmark& victim) {
  static const Benchmark load{.name = "load",
                              .grouping = Grouping::everyone,
                              .accounting = shape::Usual::accounting,
                              .flow = LoadStep::flow,
                              .make_operation = make_timed<LoadStep>};
  Benchmark loaded = victim;
  loaded.name = name;
  loaded.summary = summary;
  loaded.traits &= ~kInPlace;
  loaded.axes = kLoadAxes;
  loaded.adjust = nullptr;  // it reads the victim's axes
  loaded.usual_sizes = "8";
  loaded.load = &load;
  return loaded;
}

const Benchmark& named_in(std::span<const Benchmark> table, std::string_view name) {
  return *std::ranges::find(table, name, &Benchmark::name);
}

}  // namespace

std::span<const Benchmark> contention_benchmarks() {
  static const std::array benchmarks{
      Benchmark{.name = "bcast-pipelined",
                .summary = "broadcasts back to back, so that they can overlap",
                .grouping = Grouping::everyone,
                .traits = kCollective | kRooted | kWindowed,
                .accounting =
                    [](const Spec& spec) {
                      return Accounting{.time_divisor = static_cast<double>(spec.window),
                                        .bytes = static_cast<double>(spec.bytes),
                                        .bus_factor = 1,
                                        .window = spec.window};
                    },
                .flow = shape::Bcast::flow,
                .make_operation = make_timed<PipelinedBcast>,
                .obstacle =
                    [](const Spec& spec) {
                      return std::string(spec.staged ? "staging does not pipeline broadcasts" : "");
                    }},
      under_load("congested-latency", "latency while the other ranks load the network",
                 named_in(point_to_point_benchmarks(), "latency")),
      under_load("congested-allreduce", "allreduce while the other ranks load the network",
                 named_in(collective_benchmarks(), "allreduce")),
  };
  return benchmarks;
}

}  // namespace fabmark

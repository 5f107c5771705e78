#include "benchmarks/layers/layers.hpp"

#ifdef FABMARK_HAS_NCCL
#include <fmt/format.h>

#include <map>

#include "benchmarks/messages/message_patterns.hpp"
#include "comm/nccl.hpp"
#include "gpu/gpu.hpp"
#include "model/quantities.hpp"

namespace fabmark {
namespace {

const std::map<std::string_view, ncclDataType_t> kNcclTypes{{"byte", ncclUint8},  {"int8", ncclInt8},
                                                            {"int32", ncclInt32}, {"int64", ncclInt64},
                                                            {"float", ncclFloat}, {"double", ncclDouble}};
const std::map<std::string_view, ncclRedOp_t> kNcclOperators{
    {"sum", ncclSum}, {"prod", ncclProd}, {"min", ncclMin}, {"max", ncclMax}};

constexpr int kMaxQueueDepth = 1000;
constexpr OwnAxis kQueueDepthAxis{
    .name = "queue-depth",
    .help = "NCCL calls that are queued on the stream before it is synchronized; nccl-tests queues 20",
    .values = "1",
    .read = [](const std::string& text) { return fmt::to_string(parse_count(text, 1, kMaxQueueDepth)); }};
constexpr std::array kNcclAxes{&kQueueDepthAxis};

int get_queue_depth(const Spec& spec) { return std::stoi(spec.value_of(kQueueDepthAxis)); }

struct NcclTeam : NcclCommunicator {
  explicit NcclTeam(const Venue& venue) : NcclCommunicator(venue.channel) {}
};

// Posted messages form one group. With a queue depth of 1, every completion synchronizes the stream.
class NcclLink {
 public:
  NcclLink(const Spec& spec, Venue& venue)
      : count(spec.elements()),
        type(kNcclTypes.at(spec.type->name)),
        team(venue.kept<NcclTeam>().get()),
        comm_(venue.comm),
        is_queued_(get_queue_depth(spec) > 1) {}

  void send(const std::byte* from, int peer) {
    post_send(from, peer);
    complete_posted();
  }

  // Ending an open group early could wait for a message that the peer has not posted yet.
  void receive(std::byte* into, int peer) {
    const bool joins_group = in_group_;
    post_receive(into, peer);
    if (!joins_group) complete_posted();
  }

  void send_and_receive(const std::byte* from, int to_peer, std::byte* into, int from_peer) {
    post_send(from, to_peer);
    post_receive(into, from_peer);
    complete_posted();
  }

  void post_send(const std::byte* from, int peer) {
    open_group();
    nccl.check(nccl.send(from, count, type, peer, team, stream));
  }

  void post_receive(std::byte* into, int peer) {
    open_group();
    nccl.check(nccl.receive(into, count, type, peer, team, stream));
  }

  void complete_posted() {
    if (std::exchange(in_group_, false)) nccl.check(nccl.group_end());
    if (!is_queued_) gpu::finish(gpu::Lane::main);
  }

  MPI_Comm comm() const { return comm_; }

  const Nccl& nccl = Nccl::loaded();
  std::size_t count;
  ncclDataType_t type;
  ncclComm_t team;
  cudaStream_t stream = static_cast<cudaStream_t>(gpu::main_stream());

 private:
  void open_group() {
    if (!std::exchange(in_group_, true)) nccl.check(nccl.group_start());
  }

  MPI_Comm comm_;
  bool is_queued_;
  bool in_group_ = false;
};

struct NcclCall : NcclLink {
  NcclCall(const Spec& point, Venue& venue)
      : NcclLink(point, venue),
        spec(point),
        op(point.op != nullptr ? kNcclOperators.at(point.op->name) : ncclSum) {}

  // NCCL has these as groups of sends and receives.
  void send_blocks() {
    for (int peer = 0; peer < spec.ranks; ++peer) post_send(from + peer * spec.bytes, peer);
  }
  void receive_blocks() {
    for (int peer = 0; peer < spec.ranks; ++peer) post_receive(into + peer * spec.bytes, peer);
  }

  Spec spec;
  ncclRedOp_t op;
  const std::byte* from = nullptr;
  std::byte* into = nullptr;
  int root = 0;
};

template <class Enqueue>
class NcclCollective {
 public:
  NcclCollective(const Spec& spec, Venue& venue) : call_(spec, venue) {}

  bool is_root(std::uint64_t number) const { return call_.spec.root_of(number) == call_.spec.rank; }

  void aim(const Slots& /*slots*/, std::uint64_t number) { call_.root = call_.spec.root_of(number); }

  void run(Slots& slots) {
    call_.from = slots.send;
    call_.into = slots.receive;
    Enqueue{}(call_);
    call_.complete_posted();
    slots.advance();
  }

 private:
  NcclCall call_;
};

// One operation is `--queue-depth` runs of `Step`, followed by one synchronization of the stream.
template <class Step>
class QueuedStep : public Step {
 public:
  QueuedStep(const Spec& spec, Venue& venue) : Step(spec, venue), depth_(get_queue_depth(spec)) {}

  void run(Slots& slots) {
    for (int i = 0; i < depth_; ++i) Step::run(slots);
    gpu::finish(gpu::Lane::main);
  }

 private:
  int depth_;
};

template <class Step>
std::unique_ptr<Operation> make_nccl_operation(const Spec& spec, Venue& venue) {
  return get_queue_depth(spec) > 1 ? make_timed<QueuedStep<Step>>(spec, venue)
                                   : make_timed<Step>(spec, venue);
}

struct NcclEntry {
  std::unique_ptr<Operation> (*make_operation)(const Spec&, Venue&);
  bool has_in_place;
};

template <class Enqueue>
NcclEntry nccl_entry(Enqueue /*enqueue*/, bool has_in_place = false) {
  return {make_nccl_operation<NcclCollective<Enqueue>>, has_in_place};
}

const std::map<std::string_view, NcclEntry>& nccl_collectives() {
  using C = NcclCall&;
  const auto bcast = [](C c) {
    c.nccl.check(c.nccl.broadcast(c.into, c.into, c.count, c.type, c.root, c.team, c.stream));
  };
  const auto reduce = [](C c) {
    const std::byte* const input = c.spec.in_place && c.root == c.spec.rank ? c.into : c.from;
    c.nccl.check(c.nccl.reduce(input, c.into, c.count, c.type, c.op, c.root, c.team, c.stream));
  };
  const auto allreduce = [](C c) {
    c.nccl.check(c.nccl.all_reduce(c.spec.in_place ? c.into : c.from, c.into, c.count, c.type, c.op, c.team,
                                   c.stream));
  };
  const auto allgather = [](C c) {
    const std::byte* const input = c.spec.in_place ? c.into + c.spec.rank * c.spec.bytes : c.from;
    c.nccl.check(c.nccl.all_gather(input, c.into, c.count, c.type, c.team, c.stream));
  };
  const auto reduce_scatter = [](C c) {
    c.nccl.check(
        c.nccl.reduce_scatter(c.from, c.into, c.count / c.spec.ranks, c.type, c.op, c.team, c.stream));
  };
  const auto gather = [](C c) {
    c.post_send(c.from, c.root);
    if (c.root == c.spec.rank) c.receive_blocks();
  };
  const auto scatter = [](C c) {
    if (c.root == c.spec.rank) c.send_blocks();
    c.post_receive(c.into, c.root);
  };
  const auto alltoall = [](C c) {
    c.send_blocks();
    c.receive_blocks();
  };
  static const std::map<std::string_view, NcclEntry> entries{
      {"bcast", nccl_entry(bcast)},
      {"reduce", nccl_entry(reduce, true)},
      {"allreduce", nccl_entry(allreduce, true)},
      {"allgather", nccl_entry(allgather, true)},
      {"reduce-scatter-block", nccl_entry(reduce_scatter)},
      {"gather", nccl_entry(gather)},
      {"scatter", nccl_entry(scatter)},
      {"alltoall", nccl_entry(alltoall)}};
  return entries;
}

std::string why_no_nccl() {
  if (std::string reason = gpu::why_unavailable(); !reason.empty()) return reason;
  try {
    Nccl::loaded();
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::string nccl_obstacle(const Benchmark& benchmark, const Spec& spec) {
  const auto entry = nccl_collectives().find(benchmark.name);
  if (!benchmark.pattern && entry == nccl_collectives().end())
    return fmt::format("NCCL has no {}", benchmark.name);
  if (!is_on_device(spec.sides.first) || !is_on_device(spec.sides.second))
    return "NCCL needs GPU memory on every rank; see --memory";
  if (spec.shares_gpu) return "NCCL needs a GPU for each rank, or a different NCCL_HOSTID in each";
  if (!kNcclTypes.contains(spec.type->name)) return fmt::format("NCCL has no {}", spec.type->name);
  if (spec.op != nullptr && !kNcclOperators.contains(spec.op->name))
    return fmt::format("NCCL has no {}", spec.op->name);
  if (spec.in_place && !entry->second.has_in_place) return "NCCL has no in-place form with MPI's layout";
  if (get_queue_depth(spec) == 1) return "";
  if (benchmark.has(kWindowed)) return "--queue-depth does not apply to windowed benchmarks; use --window";
  if (spec.in_place && benchmark.has(kOverwrites))
    return "with --queue-depth, an in-place reduction would overwrite the input of the next call";
  return "";
}

std::unique_ptr<Operation> make_nccl_benchmark_operation(const Benchmark& benchmark, const Spec& spec,
                                                         Venue& venue) {
  if (benchmark.pattern == nullptr) return nccl_collectives().at(benchmark.name).make_operation(spec, venue);
  return std::visit(
      [&]<class Pattern>(Pattern) {
        return make_nccl_operation<PointToPoint<Pattern, NcclLink>>(spec, venue);
      },
      benchmark.pattern->kind);
}

void apply_queue_depth(Case& bench_case, const Benchmark& /*benchmark*/, const Spec& spec) {
  bench_case.accounting.time_divisor *= get_queue_depth(spec);
  bench_case.slots_per_operation *= get_queue_depth(spec);
}

std::string nccl_version() {
  int version = 0;
  Nccl::loaded().get_version(&version);
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace

const Layer kNcclLayer{.name = "nccl",
                       .why_unavailable = why_no_nccl,
                       .obstacle = nccl_obstacle,
                       .make_operation = make_nccl_benchmark_operation,
                       .version = nccl_version,
                       .axes = kNcclAxes,
                       .adjust = apply_queue_depth};

}  // namespace fabmark

#else

namespace fabmark {

const Layer kNcclLayer{
    .name = "nccl",
    .why_unavailable = [] { return std::string("this fabmark was built without NCCL's header"); },
    .obstacle = [](const Benchmark& /*benchmark*/, const Spec& /*spec*/) { return std::string(); }};

}  // namespace fabmark

#endif

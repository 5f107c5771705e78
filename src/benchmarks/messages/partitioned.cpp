#include <fmt/format.h>

#include <array>
#include <climits>

#include "benchmarks/counts.hpp"
#include "benchmarks/messages/message_patterns.hpp"
#include "benchmarks/plain_mpi.hpp"
#include "model/quantities.hpp"

namespace fabmark {
namespace {

constexpr OwnAxis kPartitionsAxis{
    "partitions", "Parts of a partitioned message (8)", "8",
    [](const std::string& typed) { return fmt::to_string(parse_count(typed, 1, 65536)); }};
constexpr std::array kPartitionedAxes{&kPartitionsAxis};

#ifdef FABMARK_HAS_PARTITIONED

int partitions_of(const Spec& spec) { return std::stoi(spec.value_of(kPartitionsAxis)); }

class PartitionedPingPong {
 public:
  PartitionedPingPong(const Spec& spec, Venue& venue)
      : peers_(spec),
        partitions_(partitions_of(spec)),
        count_(static_cast<MPI_Count>(spec.elements() / partitions_)),
        type_(mpi_datatype(spec.type->name)),
        comm_(venue.comm) {}
  PartitionedPingPong(const PartitionedPingPong&) = delete;
  PartitionedPingPong& operator=(const PartitionedPingPong&) = delete;

  ~PartitionedPingPong() {
    if (send_ == MPI_REQUEST_NULL) return;
    MPI_Request_free(&send_);
    MPI_Request_free(&receive_);
  }

  // The buffers keep their place throughout a visit; see `adjust_partitioned`.
  void aim(const Slots& slots, std::uint64_t /*number*/) {
    if (send_ != MPI_REQUEST_NULL) return;
    MPI_Precv_init(slots.receive, partitions_, count_, type_, peers_.partner, kDataTag, comm_, MPI_INFO_NULL,
                   &receive_);
    MPI_Psend_init(slots.send, partitions_, count_, type_, peers_.partner, kDataTag, comm_, MPI_INFO_NULL,
                   &send_);
  }

  void run(Slots& slots) {
    MPI_Start(&receive_);
    if (peers_.starts) send();
    MPI_Wait(&receive_, MPI_STATUS_IGNORE);
    if (!peers_.starts) send();
    slots.advance();
  }

 private:
  void send() {
    MPI_Start(&send_);
    for (int partition = 0; partition < partitions_; ++partition) MPI_Pready(partition, send_);
    MPI_Wait(&send_, MPI_STATUS_IGNORE);
  }

  pattern::Peers peers_;
  int partitions_;
  MPI_Count count_;
  MPI_Datatype type_;
  MPI_Comm comm_;
  MPI_Request send_ = MPI_REQUEST_NULL;
  MPI_Request receive_ = MPI_REQUEST_NULL;
};

constexpr auto kMakePartitioned = make_timed<PartitionedPingPong>;

std::string partitioned_obstacle(const Spec& spec) {
  if (spec.elements() > INT_MAX) return "a partitioned message holds fewer than 2^31 elements";
  if (spec.elements() % partitions_of(spec) == 0) return "";
  return fmt::format("the size does not divide into {} partitions", partitions_of(spec));
}

#else

constexpr std::nullptr_t kMakePartitioned = nullptr;

std::string partitioned_obstacle(const Spec& /*spec*/) { return "this MPI has no partitioned sends"; }

#endif

void adjust_partitioned(Case& one, const Spec& spec) {
  needs_plain_mpi(one, spec);
  one.has_fixed_buffers = true;
  // A request is tied to its buffer, so that one is evicted again instead of moving on to the next.
  if (one.lies_apart()) one.prepared_each_time = one.timed_singly = true;
}

}  // namespace

std::span<const Benchmark> partitioned_benchmarks() {
  static constexpr std::array kBenchmarks{
      Benchmark{.name = "partitioned-latency",
                .summary = "latency of messages that are sent in partitions",
                .grouping = Grouping::one_pair,
                .accounting = pattern::PingPong::accounting,
                .flow = pattern::PingPong::flow,
                .make_operation = kMakePartitioned,
                .obstacle = partitioned_obstacle,
                .axes = kPartitionedAxes,
                .usual_sizes = "8:4MiB",
                .adjust = adjust_partitioned}};
  return kBenchmarks;
}

}  // namespace fabmark

#pragma once

#include <array>
#include <string>
#include <string_view>

// What the peers call each benchmark. What a peer does not have is empty.
namespace fabmark {

enum class PeerFamily { pair, pairs, ring, one_sided, collective, rooted, reduction, rooted_reduction };

struct PeerNames {
  std::string_view benchmark;
  PeerFamily family;
  std::string_view omb;        // the program, without "osu_"
  std::string_view omb_title;  // the telling words of its title, in lower case and run together
  std::string_view imb;
  std::string_view nccl;  // the program, without "_perf"

  bool is_collective() const { return family >= PeerFamily::collective; }
  bool is_rooted() const { return family == PeerFamily::rooted || family == PeerFamily::rooted_reduction; }
  bool reduces() const { return family == PeerFamily::reduction || family == PeerFamily::rooted_reduction; }
};

// Non-blocking and persistent forms are modes of these, and IMB's one-sided names depend on their mode.
inline constexpr auto kPeerNames = std::to_array<PeerNames>({
    {"latency", PeerFamily::pair, "latency", "", "PingPong"},
    {"bandwidth", PeerFamily::pair, "bw", "bandwidth", "Uniband"},
    {"bi-bandwidth", PeerFamily::pair, "bibw", "bidirectionalbandwidth", "Biband"},
    {"pingping", PeerFamily::pair, "", "", "PingPing"},
    {"multi-thread-latency", PeerFamily::pair, "latency_mt", "multithreaded"},
    {"multi-process-latency", PeerFamily::pair, "latency_mp", "multiprocess"},
    {"partitioned-latency", PeerFamily::pair, "partitioned_latency", "partitioned"},
    {"multi-latency", PeerFamily::pairs, "multi_lat", "multi"},
    {"multi-bandwidth", PeerFamily::pairs, "mbw_mr", "multiplebandwidthmessagerate"},
    {"sendrecv", PeerFamily::ring, "", "", "Sendrecv", "sendrecv"},
    {"exchange", PeerFamily::ring, "", "", "Exchange"},
    {"put-latency", PeerFamily::one_sided, "put_latency", "put"},
    {"get-latency", PeerFamily::one_sided, "get_latency", "get"},
    {"put-bandwidth", PeerFamily::one_sided, "put_bw", "putbandwidth"},
    {"get-bandwidth", PeerFamily::one_sided, "get_bw", "getbandwidth"},
    {"put-bi-bandwidth", PeerFamily::one_sided, "put_bibw", "putbidirectionalbandwidth"},
    {"accumulate-latency", PeerFamily::one_sided, "acc_latency", "accumulate"},
    {"get-accumulate-latency", PeerFamily::one_sided, "get_acc_latency", "getaccumulate"},
    {"fetch-and-op-latency", PeerFamily::one_sided, "fop_latency", "fetchandop"},
    {"compare-and-swap-latency", PeerFamily::one_sided, "cas_latency", "compareandswap"},
    {"barrier", PeerFamily::collective, "barrier", "barrier", "Barrier"},
    {"bcast", PeerFamily::rooted, "bcast", "broadcast", "Bcast", "broadcast"},
    {"gather", PeerFamily::rooted, "gather", "gather", "Gather", "gather"},
    {"gatherv", PeerFamily::rooted, "gatherv", "gatherv", "Gatherv"},
    {"scatter", PeerFamily::rooted, "scatter", "scatter", "Scatter", "scatter"},
    {"scatterv", PeerFamily::rooted, "scatterv", "scatterv", "Scatterv"},
    {"allgather", PeerFamily::collective, "allgather", "allgather", "Allgather", "all_gather"},
    {"allgatherv", PeerFamily::collective, "allgatherv", "allgatherv", "Allgatherv"},
    {"alltoall", PeerFamily::collective, "alltoall", "alltoall", "Alltoall", "alltoall"},
    {"alltoallv", PeerFamily::collective, "alltoallv", "alltoallv", "Alltoallv", "alltoallv"},
    {"alltoallw", PeerFamily::collective, "alltoallw", "alltoallw"},
    {"hypercube", PeerFamily::collective, "", "", "", "hypercube"},
    {"reduce", PeerFamily::rooted_reduction, "reduce", "reduce", "Reduce", "reduce"},
    {"allreduce", PeerFamily::reduction, "allreduce", "allreduce", "Allreduce", "all_reduce"},
    {"reduce-local", PeerFamily::reduction, "", "", "Reduce_local"},
    {"reduce-scatter", PeerFamily::reduction, "reduce_scatter", "reducescatter", "Reduce_scatter"},
    {"reduce-scatter-block", PeerFamily::reduction, "reduce_scatter_block", "reducescatterblock",
     "Reduce_scatter_block", "reduce_scatter"},
    {"neighbor-allgather", PeerFamily::collective, "neighbor_allgather", "neighborhoodallgather"},
    {"neighbor-allgatherv", PeerFamily::collective, "neighbor_allgatherv", "neighborhoodallgatherv"},
    {"neighbor-alltoall", PeerFamily::collective, "neighbor_alltoall", "neighborhoodalltoall"},
    {"neighbor-alltoallv", PeerFamily::collective, "neighbor_alltoallv", "neighborhoodalltoallv"},
    {"neighbor-alltoallw", PeerFamily::collective, "neighbor_alltoallw", "neighborhoodalltoallw"},
});

// The entry that has `name` in `column`, in any case; or null.
const PeerNames* find_peer(std::string_view PeerNames::* column, std::string_view name);

// fabmark's name for a benchmark that the user gave by that name or a peer's. Throws UsageError.
std::string_view parse_benchmark_name(std::string_view typed);

// fabmark's name for an MPI or NCCL datatype.
std::string datatype_name(std::string_view printed);

}  // namespace fabmark

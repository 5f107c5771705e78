#include <array>

#include "benchmarks/collectives/collective.hpp"
#include "benchmarks/collectives/neighbour_shapes.hpp"

namespace fabmark {

std::span<const Benchmark> collective_benchmarks() {
  using A = const Arguments&;
  static constexpr std::array kBenchmarks{
      collective<shape::Barrier>("barrier", "no rank leaves before all have come",
                                 FABMARK_CALLS(Barrier, Ibarrier), [](auto call, A a) { call(a.comm); }),
      collective<shape::Bcast>("bcast", "the root's message to every rank", FABMARK_CALLS(Bcast, Ibcast),
                               [](auto call, A a) { call(a.receive, a.count, a.type, a.root, a.comm); }),
      collective<shape::Gather>(
          "gather", "every rank's block to the root", FABMARK_CALLS(Gather, Igather),
          [](auto call, A a) { call(a.send, a.count, a.type, a.receive, a.count, a.type, a.root, a.comm); }),
      collective<shape::Gather, kCounted>(
          "gatherv", "gather with a count for each rank", FABMARK_CALLS(Gatherv, Igatherv),
          [](auto call, A a) {
            call(a.send, a.count, a.type, a.receive, a.counts, a.offsets, a.type, a.root, a.comm);
          }),
      collective<shape::Scatter>(
          "scatter", "a block from the root to each rank", FABMARK_CALLS(Scatter, Iscatter),
          [](auto call, A a) { call(a.send, a.count, a.type, a.receive, a.count, a.type, a.root, a.comm); }),
      collective<shape::Scatter, kCounted>(
          "scatterv", "scatter with a count for each rank", FABMARK_CALLS(Scatterv, Iscatterv),
          [](auto call, A a) {
            call(a.send, a.counts, a.offsets, a.type, a.receive, a.count, a.type, a.root, a.comm);
          }),
      collective<shape::Allgather>(
          "allgather", "every rank's block to every rank", FABMARK_CALLS(Allgather, Iallgather),
          [](auto call, A a) { call(a.send, a.count, a.type, a.receive, a.count, a.type, a.comm); }),
      collective<shape::Allgather, kCounted>(
          "allgatherv", "allgather with a count for each rank", FABMARK_CALLS(Allgatherv, Iallgatherv),
          [](auto call, A a) {
            call(a.send, a.count, a.type, a.receive, a.counts, a.offsets, a.type, a.comm);
          }),
      collective<shape::Alltoall>(
          "alltoall", "a different block from every rank to every rank", FABMARK_CALLS(Alltoall, Ialltoall),
          [](auto call, A a) { call(a.send, a.count, a.type, a.receive, a.count, a.type, a.comm); }),
      collective<shape::Alltoall, kCounted>(
          "alltoallv", "alltoall with a count for each rank", FABMARK_CALLS(Alltoallv, Ialltoallv),
          [](auto call, A a) {
            call(a.send, a.counts, a.offsets, a.type, a.receive, a.counts, a.offsets, a.type, a.comm);
          }),
      collective<shape::Alltoall, kCounted>("alltoallw", "alltoall with a count and a type for each rank",
                                            FABMARK_CALLS(Alltoallw, Ialltoallw),
                                            [](auto call, A a) {
                                              call(a.send, a.w_counts, a.w_offsets, a.w_types, a.receive,
                                                   a.w_counts, a.w_offsets, a.w_types, a.comm);
                                            }),
      collective<shape::Reduce>(
          "reduce", "all vectors combined at the root", FABMARK_CALLS(Reduce, Ireduce),
          [](auto call, A a) { call(a.send, a.receive, a.count, a.type, a.op, a.root, a.comm); }),
      collective<shape::Allreduce>(
          "allreduce", "all vectors combined at every rank", FABMARK_CALLS(Allreduce, Iallreduce),
          [](auto call, A a) { call(a.send, a.receive, a.count, a.type, a.op, a.comm); }),
      collective<shape::ReduceScatter, kCounted>(
          "reduce-scatter", "all vectors combined, a part at each rank",
          FABMARK_CALLS(Reduce_scatter, Ireduce_scatter),
          [](auto call, A a) { call(a.send, a.receive, a.counts, a.type, a.op, a.comm); }),
      collective<shape::ReduceScatter, kEqualShares>(
          "reduce-scatter-block", "reduce-scatter with equal parts",
          FABMARK_CALLS(Reduce_scatter_block, Ireduce_scatter_block),
          [](auto call, A a) { call(a.send, a.receive, a.count, a.type, a.op, a.comm); }),
      collective<shape::Scan>("scan", "each rank's vector combined with those below it",
                              FABMARK_CALLS(Scan, Iscan),
                              [](auto call, A a) { call(a.send, a.receive, a.count, a.type, a.op, a.comm); }),
      collective<shape::Exscan>(
          "exscan", "the vectors below each rank combined", FABMARK_CALLS(Exscan, Iexscan),
          [](auto call, A a) { call(a.send, a.receive, a.count, a.type, a.op, a.comm); }),
      collective<shape::NeighbourAllgather>(
          "neighbor-allgather", "every rank's block to its neighbours",
          FABMARK_CALLS(Neighbor_allgather, Ineighbor_allgather),
          [](auto call, A a) { call(a.send, a.count, a.type, a.receive, a.count, a.type, a.comm); }),
      collective<shape::NeighbourAllgather, kCounted>(
          "neighbor-allgatherv", "neighbor-allgather with a count for each neighbour",
          FABMARK_CALLS(Neighbor_allgatherv, Ineighbor_allgatherv),
          [](auto call, A a) {
            call(a.send, a.count, a.type, a.receive, a.in.counts, a.in.offsets, a.type, a.comm);
          }),
      collective<shape::NeighbourAlltoall>(
          "neighbor-alltoall", "a different block from every rank to each neighbour",
          FABMARK_CALLS(Neighbor_alltoall, Ineighbor_alltoall),
          [](auto call, A a) { call(a.send, a.count, a.type, a.receive, a.count, a.type, a.comm); }),
      collective<shape::NeighbourAlltoall, kCounted>(
          "neighbor-alltoallv", "neighbor-alltoall with a count for each neighbour",
          FABMARK_CALLS(Neighbor_alltoallv, Ineighbor_alltoallv),
          [](auto call, A a) {
            call(a.send, a.out.counts, a.out.offsets, a.type, a.receive, a.in.counts, a.in.offsets, a.type,
                 a.comm);
          }),
      collective<shape::NeighbourAlltoall, kCounted>(
          "neighbor-alltoallw", "neighbor-alltoall with a count and a type for each neighbour",
          FABMARK_CALLS(Neighbor_alltoallw, Ineighbor_alltoallw),
          [](auto call, A a) {
            call(a.send, a.out.counts, a.out.byte_offsets, a.out.types, a.receive, a.in.counts,
                 a.in.byte_offsets, a.in.types, a.comm);
          }),
  };
  return kBenchmarks;
}

}  // namespace fabmark

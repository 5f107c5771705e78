#include "benchmarks/collectives/neighbour_shapes.hpp"

#include <climits>

// A block's size and content depend only on the two ranks. Where they are neighbours twice, as in a ring of
// two, libraries pair the blocks in different orders; any order is then right, and moves the same bytes.
namespace fabmark::shape {
namespace {

Topology topology_of(const Spec& spec) { return {spec.value_of(kTopologyAxis), spec.ranks}; }

// A rank sends blocks of its own size.
Blocks blocks_sent_by(const Spec& spec, const std::vector<int>& senders) {
  const Blocks by_rank = Blocks::each(spec);
  Blocks blocks;
  std::uint64_t offset = 0;
  for (const int sender : senders) {
    blocks.offsets.push_back(offset);
    offset += blocks.sizes.emplace_back(by_rank.sizes[sender]);
  }
  return blocks;
}

Blocks outgoing_blocks(const Spec& spec, std::size_t count) {
  return blocks_sent_by(spec, std::vector<int>(count, spec.rank));
}

std::vector<Region> incoming_regions(const Spec& spec, const Neighbours& neighbours, int addressee) {
  return block_regions(Side::receive, blocks_sent_by(spec, neighbours.sources),
                       [&](int block) { return message_tile(neighbours.sources[block], addressee); });
}

class NeighbourArrays {
 public:
  NeighbourArrays(const Spec& spec, Blocks blocks) {
    // A library may refuse null arrays even from a rank without neighbours.
    blocks.sizes.push_back(0);
    blocks.offsets.push_back(0);
    for (std::size_t block = 0; block < blocks.sizes.size(); ++block) {
      counts_.push_back(static_cast<int>(blocks.sizes[block] / spec.type->size));
      offsets_.push_back(static_cast<int>(blocks.offsets[block] / spec.type->size));
      byte_offsets_.push_back(static_cast<MPI_Aint>(blocks.offsets[block]));
    }
    types_.assign(counts_.size(), mpi_datatype(spec.type->name));
  }

  NeighbourBlocks view() const {
    return {counts_.data(), offsets_.data(), byte_offsets_.data(), types_.data()};
  }

 private:
  std::vector<int> counts_;
  std::vector<int> offsets_;
  std::vector<MPI_Aint> byte_offsets_;
  std::vector<MPI_Datatype> types_;
};

// Ranks keep their numbers, which the data checks and the placement go by.
Communicator with_topology(MPI_Comm team, const Topology& topology, const Neighbours& neighbours) {
  MPI_Comm made = MPI_COMM_NULL;
  if (const std::span<const int> sides = topology.cartesian_sides(); !sides.empty()) {
    const std::vector<int> periodic(sides.size(), 1);
    MPI_Cart_create(team, static_cast<int>(sides.size()), sides.data(), periodic.data(), 0, &made);
  } else {
    const auto& [sources, destinations] = neighbours;
    MPI_Dist_graph_create_adjacent(team, static_cast<int>(sources.size()), sources.data(), MPI_UNWEIGHTED,
                                   static_cast<int>(destinations.size()), destinations.data(), MPI_UNWEIGHTED,
                                   MPI_INFO_NULL, 0, &made);
  }
  return Communicator(made);
}

struct TopologyCommunicators {
  explicit TopologyCommunicators(const Venue& /*venue*/) {}
  std::map<std::string, Communicator> by_topology;
};

}  // namespace

Operands AmongNeighbours::operands(const Spec& spec, Venue& venue) {
  const Topology topology = topology_of(spec);
  const Neighbours neighbours = topology.of(spec.rank);
  const auto [known, is_new] =
      venue.kept<TopologyCommunicators>().by_topology.try_emplace(spec.value_of(kTopologyAxis));
  if (is_new) known->second = with_topology(venue.comm, topology, neighbours);

  Operands operands(spec, known->second.get(), InPlace::send);
  const auto arrays = std::make_shared<const std::pair<NeighbourArrays, NeighbourArrays>>(
      NeighbourArrays(spec, outgoing_blocks(spec, neighbours.destinations.size())),
      NeighbourArrays(spec, blocks_sent_by(spec, neighbours.sources)));
  operands.hold(arrays);
  operands.arguments.out = arrays->first.view();
  operands.arguments.in = arrays->second.view();
  if (spec.uneven)
    operands.arguments.count = static_cast<int>(outgoing_blocks(spec, 1).sizes[0] / spec.type->size);
  return operands;
}

std::string AmongNeighbours::obstacle(const Spec& spec, bool takes_counts) {
  const Topology topology = topology_of(spec);
  if (std::string reason = topology.misfit(); !reason.empty()) return reason;
  const std::uint64_t most_elements = std::ranges::max(Blocks::each(spec).sizes) / spec.type->size;
  if (takes_counts && most_elements * topology.largest_degree() > INT_MAX)
    return "more elements than the int counts and offsets can hold; use a wider --datatype";
  return "";
}

Accounting AmongNeighbours::accounting(const Spec& spec) {
  const std::vector<int> degrees = topology_of(spec).out_degrees();
  const Blocks by_rank = Blocks::each(spec);
  double bytes = 0;
  for (int rank = 0; rank < spec.ranks; ++rank)
    bytes += static_cast<double>(by_rank.sizes[rank]) * degrees[rank];
  return {.bytes = bytes / spec.ranks};
}

Flow NeighbourAllgather::flow(const Spec& spec, bool /*as_root*/) {
  return {block_regions(Side::send, outgoing_blocks(spec, 1),
                        [&](int) { return message_tile(spec.rank, kAnyRank); }),
          incoming_regions(spec, topology_of(spec).of(spec.rank), kAnyRank)};
}

Flow NeighbourAlltoall::flow(const Spec& spec, bool /*as_root*/) {
  const Neighbours neighbours = topology_of(spec).of(spec.rank);
  return {block_regions(Side::send, outgoing_blocks(spec, neighbours.destinations.size()),
                        [&](int block) { return message_tile(spec.rank, neighbours.destinations[block]); }),
          incoming_regions(spec, neighbours, spec.rank)};
}

}  // namespace fabmark::shape

#include "benchmarks/collectives/topology.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "formats/input.hpp"
#include "model/error.hpp"
#include "model/quantities.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

constexpr std::string_view kGraphPrefix = "graph:";
constexpr int kMostGridDimensions = 8;
constexpr int kMostNeighbours = 4096;
constexpr int kLastGraphRank = (1 << 24) - 1;
constexpr std::uint64_t kLargestGraphFile = 16 * kMiB;

struct GridChoice {
  int dimensions;
  int radius;  // 0 for only the two nearest along each dimension
};

GridChoice parse_grid(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() < 2 || parts.size() > 3 || parts[0] != "cart")
    throw UsageError("'{}' is none of cart:DIMS, cart:DIMS:RADIUS and graph:FILE", text);
  const GridChoice grid{parse_count(parts[1], 1, kMostGridDimensions),
                        parts.size() == 3 ? parse_count(parts[2], 1, kMostNeighbours) : 0};
  if (std::pow(2 * grid.radius + 1, grid.dimensions) - 1 > kMostNeighbours)
    throw UsageError("'{}' has more than the limit of {} neighbours", text, kMostNeighbours);
  return grid;
}

// Lines of "FROM, TO", and comments after '#'.
std::vector<GraphEdge> parse_graph(std::string_view text) {
  std::vector<GraphEdge> edges;
  int number = 0;
  for (const std::string_view whole : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(whole.substr(0, whole.find('#')));
    if (line.empty()) continue;
    const std::vector<std::string_view> ends = split(line, ',');
    const int from = to_number<int>(ends.front()).value_or(-1);
    const int to = to_number<int>(ends.back()).value_or(-1);
    if (ends.size() != 2 || std::min(from, to) < 0 || std::max(from, to) > kLastGraphRank)
      throw UsageError("line {} of the graph is not two ranks with a comma between", number);
    edges.push_back({from, to});
  }
  if (edges.empty()) throw UsageError("the graph has no edges");
  return edges;
}

// By stored value.
std::map<std::string, std::vector<GraphEdge>>& graphs_read() {
  static std::map<std::string, std::vector<GraphEdge>> graphs;
  return graphs;
}

// The stored value has a digest of the edges, so that different graphs of one name are never compared.
std::string read_graph(const std::filesystem::path& path) {
  std::vector<GraphEdge> edges =
      reading(path.string(), [&] { return parse_graph(read_text_file(path, kLargestGraphFile)); });
  std::uint32_t digest = 2166136261;
  for (const GraphEdge& edge : edges) {
    for (const int rank : {edge.from, edge.to}) digest = (digest ^ rank) * 16777619;
  }
  std::string stored = fmt::format("{}{}#{:08x}", kGraphPrefix, path.filename().string(), digest);
  graphs_read().emplace(stored, std::move(edges));
  return stored;
}

std::string read_topology(const std::string& typed) {
  if (typed.starts_with(kGraphPrefix)) return read_graph(typed.substr(kGraphPrefix.size()));
  const GridChoice grid = parse_grid(typed);
  return grid.radius == 0 ? fmt::format("cart:{}", grid.dimensions)
                          : fmt::format("cart:{}:{}", grid.dimensions, grid.radius);
}

// MPI's order: for each dimension, down and then up.
std::vector<std::vector<int>> face_shifts(int dimensions) {
  std::vector<std::vector<int>> shifts;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    for (const int step : {-1, 1}) shifts.emplace_back(dimensions)[dimension] = step;
  }
  return shifts;
}

std::vector<std::vector<int>> cube_shifts(GridChoice grid) {
  const int width = 2 * grid.radius + 1;
  const auto cells = static_cast<int>(std::lround(std::pow(width, grid.dimensions)));
  std::vector<std::vector<int>> shifts;
  for (int cell = 0; cell < cells; ++cell) {
    if (cell == cells / 2) continue;
    int rest = cell;
    for (int& step : shifts.emplace_back(grid.dimensions)) {
      step = rest % width - grid.radius;
      rest /= width;
    }
  }
  return shifts;
}

std::vector<int> graph_degrees(const std::vector<GraphEdge>& edges, int ranks, int GraphEdge::* end) {
  std::vector<int> degrees(ranks);
  for (const GraphEdge& edge : edges) ++degrees[edge.*end];
  return degrees;
}

}  // namespace

const OwnAxis kTopologyAxis{
    "topology",
    "Neighbours: cart:DIMS:RADIUS (cart:1:1, a ring), cart:DIMS for MPI's Cartesian ones, or graph:FILE",
    "cart:1:1", read_topology};

Topology::Topology(const std::string& stored, int ranks) : ranks_(ranks) {
  if (stored.starts_with(kGraphPrefix)) {
    edges_ = &graphs_read().at(stored);
    return;
  }
  const GridChoice grid = parse_grid(stored);
  radius_ = grid.radius;
  sides_.resize(grid.dimensions);
  MPI_Dims_create(ranks, grid.dimensions, sides_.data());
  shifts_ = radius_ == 0 ? face_shifts(grid.dimensions) : cube_shifts(grid);
}

std::string Topology::misfit() const {
  if (edges_ == nullptr) return "";
  int last = 0;
  for (const GraphEdge& edge : *edges_) last = std::max({last, edge.from, edge.to});
  if (last >= ranks_) return fmt::format("the graph needs {} ranks", last + 1);
  if (largest_degree() <= kMostNeighbours) return "";
  return fmt::format("a rank has more than the limit of {} neighbours", kMostNeighbours);
}

// The last dimension varies fastest, as in MPI, and all wrap round.
int Topology::shifted(int rank, const std::vector<int>& shift) const {
  int result = 0;
  int weight = 1;
  for (std::size_t dimension = sides_.size(); dimension-- > 0;) {
    const int side = sides_[dimension];
    result += weight * (((rank / weight + shift[dimension]) % side + side) % side);
    weight *= side;
  }
  return result;
}

Neighbours Topology::of(int rank) const {
  Neighbours neighbours;
  for (const std::vector<int>& shift : shifts_) neighbours.destinations.push_back(shifted(rank, shift));
  neighbours.sources = neighbours.destinations;
  if (edges_ == nullptr) return neighbours;
  for (const GraphEdge& edge : *edges_) {
    if (edge.from == rank) neighbours.destinations.push_back(edge.to);
    if (edge.to == rank) neighbours.sources.push_back(edge.from);
  }
  return neighbours;
}

std::vector<int> Topology::out_degrees() const {
  if (edges_ != nullptr) return graph_degrees(*edges_, ranks_, &GraphEdge::from);
  std::vector<int> degrees(ranks_, static_cast<int>(shifts_.size()));
  return degrees;
}

int Topology::largest_degree() const {
  const int out = std::ranges::max(out_degrees());
  return edges_ == nullptr ? out
                           : std::max(out, std::ranges::max(graph_degrees(*edges_, ranks_, &GraphEdge::to)));
}

bool Topology::is_balanced() const {
  return edges_ == nullptr || out_degrees() == graph_degrees(*edges_, ranks_, &GraphEdge::to);
}

std::span<const int> Topology::cartesian_sides() const {
  return radius_ == 0 ? std::span<const int>(sides_) : std::span<const int>();
}

}  // namespace fabmark

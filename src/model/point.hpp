#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>

namespace fabmark {

// One curve: a benchmark at one value of every axis but the size. What is unknown is empty.
struct Series {
  std::string benchmark;
  std::string layer = "mpi";
  std::string mode = "blocking";
  std::string memory = "host";
  std::string buffers = "hot";
  std::optional<int> ranks;
  int streams = 1;
  // The axes that only some benchmarks have, such as datatype and root.
  std::map<std::string, std::string> variant;

  auto key() const { return std::tie(benchmark, layer, mode, memory, buffers, ranks, streams, variant); }
  bool operator==(const Series& other) const { return key() == other.key(); }
  bool operator<(const Series& other) const { return key() < other.key(); }
};

struct Point {
  Series series;
  std::uint64_t bytes = 0;

  bool operator==(const Point&) const = default;
  bool operator<(const Point& other) const {
    return std::tie(series, bytes) < std::tie(other.series, other.bytes);
  }
};

// "allreduce (4 ranks, float, sum)". Axes at their defaults are left out.
std::string describe(const Series& series);
// "allreduce (4 ranks, float, sum) at 64 KiB"
std::string describe(const Point& point);

}  // namespace fabmark

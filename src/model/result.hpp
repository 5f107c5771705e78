#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/evidence.hpp"
#include "model/point.hpp"
#include "model/stall.hpp"

namespace fabmark {

inline constexpr std::string_view kOk = "ok";
inline constexpr std::string_view kWrongData = "wrong data";

// The figures of one point. docs/result-format.md defines each field.
struct Measurement {
  Point point;
  std::string status{kOk};  // or why there is no figure

  std::optional<double> time_us;
  std::optional<double> time_low_us;
  std::optional<double> time_high_us;
  std::optional<double> time_min_us;
  std::optional<double> time_p99_us;
  std::optional<double> time_mean_us;  // untrimmed, over all timed operations
  std::optional<double> time_max_us;
  std::optional<double> time_rank_mean_us;
  std::optional<double> bandwidth_mb_s;
  std::optional<double> bus_bandwidth_mb_s;
  std::optional<double> messages_per_s;
  // What only some benchmarks give, by a name that ends in its unit: _us, _mb_s, _percent, or none.
  std::map<std::string, double> figures;
  std::optional<double> rounding;  // the share by which a log's printed decimals can put the time off

  std::string stopped_by;  // "precision", "budget", "count" or "interruption"
  std::string start;       // "clock" or "barrier"
  std::optional<int> hosts;
  std::optional<int> window;
  std::optional<std::uint64_t> operations;
  std::optional<std::uint64_t> validated_count;  // messages or collectives whose output was validated
  std::optional<Stall> stall;
  std::vector<double> samples_us;  // one a round, in order

  bool ok() const { return status == kOk; }
  bool operator==(const Measurement&) const = default;
};

struct GpuPlace {
  std::string name;
  std::string uuid;
  std::string pci_address;
  std::optional<int> numa_node;
  bool shared = false;

  bool operator==(const GpuPlace&) const = default;
};

struct RankPlace {
  std::string host;
  std::string cpus;        // the affinity mask, as "0-3,8"
  std::string cores;       // the physical cores that contain those CPUs, in the same notation
  std::string numa_nodes;  // the NUMA nodes that are local to those CPUs, in the same notation
  bool bound = false;
  bool shares_core = false;
  std::optional<GpuPlace> gpu;

  bool operator==(const RankPlace&) const = default;
};

// What the machine did without MPI at one moment of the run.
struct ReferenceSample {
  double at_s = 0;
  double copy_mb_s = 0;
  std::optional<double> cache_line_ns;

  bool operator==(const ReferenceSample&) const = default;
};

struct Circumstances {
  std::string tool;
  std::string started;
  std::vector<std::string> command;
  std::string library;
  std::map<std::string, std::string> versions;  // of CUDA and the layers besides MPI
  std::string launcher;
  std::string cpu;
  std::optional<int> allocated_nodes;
  std::optional<int> expected_nodes;
  std::vector<RankPlace> ranks;
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> effective_settings;  // the MPI library's control variables, from MPI_T
  std::vector<ReferenceSample> reference;
  std::vector<std::uint64_t> cache_bytes;  // that rank 0 can use, from the first level up
  std::optional<double> sustained_mb_s;    // of a token bucket on the path from rank 0
  std::vector<Path> paths;
  std::vector<Hazard> hazards;

  // In order of first appearance, with the number of ranks on each.
  std::vector<std::pair<std::string, int>> hosts() const;
  bool operator==(const Circumstances&) const = default;
};

struct Method {
  double precision = 0;
  double budget_s = 0;
  std::uint32_t seed = 0;

  bool operator==(const Method&) const = default;
};

// The origin of one element of Result::errors. Unknown fields are empty.
struct FailureOrigin {
  std::string message;  // equals that element
  std::string host;
  std::optional<int> rank;
  std::optional<int> signal;
  std::string benchmark;
  std::optional<std::uint64_t> bytes;

  bool operator==(const FailureOrigin&) const = default;
};

struct Result {
  bool complete = false;
  std::vector<std::string> errors;  // bad news: wrong data, a hang, a signal
  std::vector<FailureOrigin> failures;
  std::vector<std::string> notes;  // choices made for the user
  Circumstances circumstances;
  std::optional<Method> method;
  std::optional<double> duration_s;
  std::vector<Measurement> measurements;
  std::vector<Measurement> finer_measurements;  // around suspected dips; nobody asked for these sizes
  std::vector<Link> links;

  bool operator==(const Result&) const = default;
};

// The measurements of each series, with both in order of first appearance.
std::vector<std::vector<const Measurement*>> by_series(const Result& result);

}  // namespace fabmark

#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <optional>

#include "measure/operation.hpp"
#include "measure/venue.hpp"
#include "memory/kinds.hpp"
#include "model/result.hpp"

namespace fabmark {

// How the time of one operation becomes the reported figures.
struct Accounting {
  double time_divisor = 1;  // 2 for a round trip; the window for a stream of messages
  double bytes = 0;         // over the reported time, the bandwidth
  std::optional<double> bus_factor;
  std::optional<double> messages;  // over the reported time, the message rate
  std::optional<int> window;
};

// What else runs while a point is measured. Streams that cannot run free start each operation together.
enum class Company { none, streams, load };

// How a point is measured when it stands in for OMB's or IMB's.
struct PeerManner {
  std::uint64_t iterations = 0;  // exactly so many are timed; zero leaves it to the engine
  std::uint64_t warm_up = 0;
  std::optional<double> longest_s;  // which cuts the iterations short
  std::vector<double> percentiles;
  bool back_to_back = false;       // collectives with no barrier between them
  bool times_calls_apart = false;  // the start, the tests and the wait of an overlapped one
};

// Everything the engine needs to measure one point.
struct Case {
  Point point;
  std::string skipped;  // why it cannot be measured, if so
  std::size_t team = 0;
  Accounting accounting;
  // Adds to a point's `figures` from the counters of each of its visits. Without it, none are collected.
  std::function<void(std::span<const Counters>, Measurement&)> add_figures;

  bool timed_singly = false;        // operations in a row would overlap, as collectives do
  bool prepared_each_time = false;  // an operation overwrites its input, or moves managed pages
  bool is_interpreted = false;  // it needs long visits to reach its speed, and one operation cannot be timed
  bool has_fixed_buffers = false;  // its requests are tied to one address for a whole trial
  bool is_collective = false;
  bool validates_all = false;  // every message has its own buffer, so that all are validated
  bool reduces = false;
  bool rotates_root = false;
  bool after_barrier = false;
  Company company = Company::none;
  std::optional<PeerManner> as_peer;
  int slots_per_operation = 1;
  double library_scratch = 0;  // the temporary buffers a library may allocate, as a share of the size

  // The rest is this rank's own, and empty outside the team.
  bool in_rank_mean = true;
  Sides memory;  // of the send and the receive buffer
  std::uint64_t staging_bytes = 0;
  std::uint64_t send_bytes = 0;
  std::uint64_t receive_bytes = 0;
  std::function<Flow(bool as_root)> flow;
  std::function<std::unique_ptr<Operation>(Venue&)> make_operation;

  bool is_cold() const { return point.series.buffers == "cold"; }
  bool lies_apart() const { return validates_all || point.series.buffers != "hot"; }
};

// The same on every rank, but for each case's own part.
struct Plan {
  std::vector<std::vector<int>> teams;  // world ranks; each team starts with rank 0
  // By team, where it is several groups with their own communicators, one after the other.
  std::map<std::size_t, std::vector<int>> group_sizes;
  std::vector<Case> cases;
  std::vector<std::string> notes;
};

}  // namespace fabmark

#pragma once

#include "benchmarks/planning/request.hpp"
#include "cli/command.hpp"
#include "cli/run/sheet.hpp"

namespace fabmark {

struct RunOptions {
  Invocation invocation;
  Request request;
  // For a stand-in: its points and its output, given the job's ranks. `request` is then only their outline.
  std::function<Sheet(int)> sheet_for;
  std::optional<int> local_ranks;
  std::optional<std::string> output;
  Format format = Format::table;
  double precision = 0.02;
  std::optional<double> budget_s;
  double timeout_s = 60;
  std::optional<int> expected_nodes;
  std::optional<std::time_t> start_at;
  std::uint32_t seed = 1;
  bool probes = true;
  bool assume_gpu_aware = false;
};

}  // namespace fabmark

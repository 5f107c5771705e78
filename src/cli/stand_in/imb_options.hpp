#pragma once

#include "cli/stand_in/imb_tests.hpp"
#include "cli/stand_in/translation.hpp"

namespace fabmark {

// The command line of one of IMB's programs. Throws UsageError.
struct ImbOptions {
  ImbOptions(std::string_view name, const std::vector<std::string>& words);
  Request outline() const;
  bool is_p2p() const { return program == "IMB-P2P"; }

  std::string help;  // if that is all that was asked for
  std::string program;
  std::vector<std::string> arguments;
  std::vector<ImbTest> tests;

  std::vector<std::uint64_t> sizes;
  bool has_listed_sizes = false;
  std::optional<std::uint64_t> iterations;
  std::uint64_t volume = 40 << 20;  // that the iterations of one size may move
  std::optional<std::uint64_t> unaggregated_iterations;
  bool cuts_iterations = true;
  bool warms_up = true;
  std::optional<double> longest_s;
  std::optional<double> memory_gb;
  int fewest_ranks = 2;
  std::optional<bool> prints_each_group;  // empty without -multi
  std::optional<std::pair<int, int>> map;
  bool is_cold = false;
  bool rotates_root = false;
  bool synchronises = true;
  int window = 256;
  std::string datatype = "byte";
  std::string reduction_datatype = "float";

 private:
  void read_flag(const std::string& flag, const std::string& value);
  void read_sizes(const std::string& flag, const std::string& value);

  bool has_zero_size_ = true;
  bool has_own_sizes_ = false;
};

Sheet sheet_of(const ImbOptions& options, int ranks);

}  // namespace fabmark

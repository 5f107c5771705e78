#pragma once

#include <optional>
#include <string>

#include "formats/logs/table.hpp"

// What the headings of an IMB log mean in fabmark's terms.
namespace fabmark::logs {

// The preamble of one launch.
struct ImbRun {
  std::string part;                            // "MPI-1", "IMB-P2P", "MT", ...
  std::optional<std::pair<int, int>> version;  // 2019 Update 6, 2021.7 or V3.2; only the order matters
  std::string memory = "host";
  std::string datatype;
  std::string reduction_datatype;
  std::string op;
  bool cold = false;
  bool rotates_root = false;
  bool has_own_sizes = false;

  // Returns the tool's name. `comment` is the banner without its '#'.
  std::string read_banner(std::string_view comment);
  void read_comment(std::string_view comment);
};

// The lines above one table.
struct ImbSection {
  std::string name;
  std::optional<int> ranks;  // of one group
  int groups = 1;
  std::optional<int> threads;  // IMB-MT only
  std::optional<bool> aggregate;
  bool is_p2p = false;
};

// Fills in the series, and how many messages the printed bandwidth counts.
Table imb_table(const ImbRun& run, const ImbSection& section);

// fabmark's size over IMB's. Empty where that depends on something that the log does not state.
std::optional<int> imb_size_factor(const ImbRun& run, const Series& series);

// Converts the printed bandwidths, whose MB was 2^20 bytes until 2017.
void convert_imb_megabytes(const ImbRun& run, Table& table);

}  // namespace fabmark::logs

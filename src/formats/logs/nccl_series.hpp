#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/logs/table.hpp"

// What the rows of nccl-tests mean in fabmark's terms.
namespace fabmark::logs {

// The rows of one datatype, operator and root, with sizes and bandwidths as printed.
struct NcclSweep {
  std::string datatype;
  std::optional<std::string> op;  // empty text for a blank cell, nothing without the column
  std::optional<int> root;
  std::vector<Row> out_of_place;
  std::vector<Row> in_place;
  std::optional<int> blocks;  // the size over what `count` counts
  bool checked_out_of_place = false;
  bool checked_in_place = false;
  std::size_t line = 0;
};

struct NcclRun {
  std::string program;       // without "_perf"; only recent logs name it
  std::optional<int> ranks;  // of one group
  int groups = 1;
  bool is_rccl = false;
};

// Empty for a word that is not a datatype.
std::optional<int> nccl_type_size(std::string_view type);

// The table without its rows. It also brings the sweep's sizes to fabmark's meaning.
Table nccl_table(const NcclRun& run, NcclSweep& sweep, const LogHints& hints);

}  // namespace fabmark::logs

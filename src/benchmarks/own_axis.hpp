#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace fabmark {

// An axis that only some benchmarks or layers have. Listing it there gives it an option, a line in `list`,
// and a key under a point's `variant`.
struct OwnAxis {
  std::string_view name;
  std::string_view help;
  std::string_view values;  // with commas between, the default first; only the default if there is a `read`
  // Turns what was typed into the value that is stored. Throws UsageError.
  std::string (*read)(const std::string& typed) = nullptr;
  bool stores_default = false;
  std::string_view default_for_gpu;  // where the usual value serves only plain host memory

  std::string_view usual() const { return values.substr(0, values.find(',')); }
};

using OwnAxes = std::span<const OwnAxis* const>;
// A value for each of a point's own axes.
using OwnValues = std::map<const OwnAxis*, std::string>;

}  // namespace fabmark

#pragma once

#include <string>

#include "comm/mca_variables.hpp"

namespace fabmark {

// Whether Open MPI sends through this point-to-point layer, such as "ucx". Only the selected layer keeps its
// variables registered.
inline bool uses_pml(const std::string& layer) {
  return read_mca_variable("pml_" + layer + "_major_version").has_value();
}

}  // namespace fabmark

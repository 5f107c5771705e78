#pragma once

#include <optional>
#include <string>

namespace fabmark {

// What the MPI library says about taking device pointers. Trying one would crash it.
struct GpuSupport {
  std::string library;
  std::optional<bool> answer;   // empty where it cannot be asked
  bool switched_off = false;    // it is known to be built with support
  bool ucx_lacks_cuda = false;  // Open MPI sends through a UCX without CUDA support

  // After MPI_Init.
  static GpuSupport ask();

  // Why it must not be given a device pointer; empty if it may. `user_vouches` overrules everything but a
  // switch that is explicitly off.
  std::string objection(bool user_vouches) const;
};

}  // namespace fabmark

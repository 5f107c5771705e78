#pragma once

#include <array>
#include <string_view>

namespace fabmark {

// The families of MPI libraries, which differ in the names of their settings.
enum class Family { open_mpi, mpich, mvapich, intel_mpi, unknown };

// Major, minor and patch number.
using Version = std::array<int, 3>;

struct Library {
  Family family = Family::unknown;
  // The parts of its version; zero if unknown.
  int major = 0;
  int minor = 0;
  int patch = 0;

  Version get_version() const { return {major, minor, patch}; }
  bool is_open_mpi() const { return family == Family::open_mpi; }

  // From Circumstances::library.
  static Library named(std::string_view version_text);
};

}  // namespace fabmark

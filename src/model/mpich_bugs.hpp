#pragma once

#include <string_view>

#include "model/library.hpp"

// The MPICH releases that have each known bug, from MPICH's commit history and tags.
namespace fabmark::mpich_bug {

struct VersionRange {
  Version first;
  Version fixed;  // the first release without the bug

  // Whether `library_name`, as in Circumstances::library, is an affected release. Derived libraries number
  // their versions independently, and never match.
  bool contains(std::string_view library_name) const {
    const Version version = Library::named(library_name).get_version();
    return library_name.starts_with("MPICH ") && first <= version && version < fixed;
  }
};

inline constexpr VersionRange kInPlaceReduce{{3, 4, 0}, {4, 1, 3}};
inline constexpr VersionRange kInPlaceReduceScatter{{3, 4, 0}, {5, 1, 0}};
inline constexpr VersionRange kNeighborAlltoallw{{4, 0, 0}, {4, 0, 3}};
inline constexpr VersionRange kPersistentAllgather{{4, 0, 0}, {4, 1, 1}};
inline constexpr VersionRange kPersistentGather{{4, 0, 0}, {4, 2, 3}};
inline constexpr VersionRange kPersistentScatter{{4, 0, 0}, {4, 3, 2}};

}  // namespace fabmark::mpich_bug

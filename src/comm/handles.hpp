#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include "model/library.hpp"

// Owners of MPI handles.
namespace fabmark {

template <class Handle, int (*Free)(Handle*)>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle), owns_(true) {}
  Owned(Owned&& other) noexcept : handle_(other.handle_), owns_(std::exchange(other.owns_, false)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(owns_, other.owns_);
    return *this;
  }
  ~Owned() {
    if (owns_) Free(&handle_);
  }

  Handle get() const { return handle_; }

 private:
  Handle handle_{};
  bool owns_ = false;
};

using Communicator = Owned<MPI_Comm, MPI_Comm_free>;
using Datatype = Owned<MPI_Datatype, MPI_Type_free>;

// The given ranks of the world, in that order. Every rank of the world calls it; the others get an empty
// owner.
Communicator communicator_of(std::span<const int> world_ranks);

// By the names in memory/patterns.hpp.
MPI_Datatype mpi_datatype(std::string_view name);
MPI_Op mpi_operator(std::string_view name);

// `count` elements in a row, `offset` bytes from the start. Either may be beyond an int.
Datatype long_run(std::uint64_t count, MPI_Datatype element, std::uint64_t offset = 0);

// The library's name and version on one line. Works before MPI_Init.
std::string library_name();
const Library& running_library();

}  // namespace fabmark

#pragma once

#include <map>
#include <optional>

#include "benchmarks/benchmark.hpp"
#include "memory/host_buffer.hpp"

namespace fabmark::rma {

inline constexpr OwnAxis kCreationAxis{.name = "creation",
                                       .help = "The kind of one-sided window",
                                       .values = "allocate,create,dynamic",
                                       .stores_default = true,
                                       .default_for_gpu = "create"};

enum class Creation { allocate, create, dynamic };

Creation creation_named(std::string_view name);

// An MPI window. All ranks of the communicator make it together, and free it together.
class Window {
 public:
  // `memory` is not used by Creation::allocate.
  Window(Creation creation, std::byte* memory, std::uint64_t bytes, MPI_Comm comm);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // Other than MPI_SUCCESS only if the communicator's errors return.
  int error() const { return error_; }
  MPI_Win get() const { return handle_; }
  std::byte* base() const { return base_; }
  // The displacement by which any rank reaches this rank's first byte.
  MPI_Aint start() const { return start_; }

 private:
  MPI_Win handle_ = MPI_WIN_NULL;
  int error_ = MPI_SUCCESS;
  std::byte* base_;
  bool attached_ = false;
  MPI_Aint start_ = 0;
};

// A window over a whole buffer, which serves many visits.
class TeamWindow {
 public:
  TeamWindow(Creation creation, Buffer& usual, std::uint64_t bytes, const Venue& venue);

  MPI_Win get() const { return window_.get(); }
  Buffer& buffer() const { return *buffer_; }
  std::uint64_t bytes() const { return bytes_; }
  // What to add to an address in this rank's buffer for the displacement of the same place in `target`'s.
  MPI_Aint shift_to(int target) const;

 private:
  Window window_;
  std::optional<HostBuffer> allocated_;
  Buffer* buffer_;
  std::uint64_t bytes_;
  std::vector<MPI_Aint> starts_;
};

// A team's windows, one for each kind and memory.
class TeamWindows {
 public:
  explicit TeamWindows(const Venue& venue) : venue_(venue) {}

  // All ranks call it together, with the same `bytes`.
  const TeamWindow& of_at_least(std::uint64_t bytes, const Spec& spec, Buffer& usual);

 private:
  const Venue& venue_;
  std::map<std::tuple<Creation, Memory, Memory>, std::optional<TeamWindow>> windows_;
};

}  // namespace fabmark::rma

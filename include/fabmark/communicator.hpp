#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace fabmark::coro {

// A private copy of the application's communicator, on which errors are returned. Making it is collective.
class PrivateCommunicator {
 public:
  explicit PrivateCommunicator(MPI_Comm parent);
  PrivateCommunicator(const PrivateCommunicator&) = delete;
  PrivateCommunicator& operator=(const PrivateCommunicator&) = delete;
  ~PrivateCommunicator() { free(); }

  MPI_Comm get() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  void free();

  // Everyone's bytes, by rank.
  std::vector<std::vector<std::byte>> gather_all(std::span<const std::byte> own) const;

  std::vector<std::string> gather_texts(std::string_view own) const;
  std::vector<std::string> hosts() const;
  // Whether the ranks of this host outnumber the CPUs that they may use.
  bool is_crowded() const;

  // The sum over all ranks, calling `meanwhile` until it is known. It is also a barrier.
  std::int64_t sum(std::int64_t own, auto&& meanwhile) const {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &own, 1, MPI_INT64_T, MPI_SUM, comm_, &request);
    for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) meanwhile();
    return own;
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

// A committed type for `count` elements at `offset`, where either is beyond an int. The caller frees it.
MPI_Datatype long_run_type(std::uint64_t count, MPI_Datatype element, std::uint64_t offset = 0);

}  // namespace fabmark::coro

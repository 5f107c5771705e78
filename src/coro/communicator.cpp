#include "fabmark/communicator.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>

namespace fabmark::coro {

PrivateCommunicator::PrivateCommunicator(MPI_Comm parent) {
  MPI_Comm_dup(parent, &comm_);
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

void PrivateCommunicator::free() {
  if (comm_ != MPI_COMM_NULL) MPI_Comm_free(&comm_);
}

std::vector<std::vector<std::byte>> PrivateCommunicator::gather_all(std::span<const std::byte> own) const {
  const auto length = static_cast<int>(own.size());
  std::vector<int> lengths(size_);
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, comm_);
  std::vector<int> offsets{0};
  for (const int one : lengths) offsets.push_back(offsets.back() + one);
  std::vector<std::byte> joined(offsets.back() + 1);
  MPI_Allgatherv(own.data(), length, MPI_BYTE, joined.data(), lengths.data(), offsets.data(), MPI_BYTE,
                 comm_);
  std::vector<std::vector<std::byte>> all(size_);
  for (int rank = 0; rank < size_; ++rank)
    all[rank].assign(joined.begin() + offsets[rank], joined.begin() + offsets[rank + 1]);
  return all;
}

std::vector<std::string> PrivateCommunicator::gather_texts(std::string_view own) const {
  std::vector<std::string> texts;
  for (const auto& bytes : gather_all(std::as_bytes(std::span(own))))
    texts.emplace_back(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return texts;
}

std::vector<std::string> PrivateCommunicator::hosts() const {
  std::array<char, 65> own{};
  gethostname(own.data(), own.size() - 1);
  return gather_texts(own.data());
}

bool PrivateCommunicator::is_crowded() const {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int ranks = 0;
  MPI_Comm_size(host, &ranks);
  constexpr std::size_t kMostCpus = 8192;
  std::array<cpu_set_t, kMostCpus / CPU_SETSIZE> cpus{};
  sched_getaffinity(0, sizeof cpus, cpus.data());
  MPI_Allreduce(MPI_IN_PLACE, cpus.data(), sizeof cpus, MPI_BYTE, MPI_BOR, host);
  MPI_Comm_free(&host);
  return ranks > CPU_COUNT_S(sizeof cpus, cpus.data());
}

MPI_Datatype long_run_type(std::uint64_t count, MPI_Datatype element, std::uint64_t offset) {
  constexpr std::uint64_t kChunk = 1 << 30;
  int element_size = 0;
  MPI_Type_size(element, &element_size);
  MPI_Datatype chunk = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(kChunk, element, &chunk);

  // Whole chunks, then the rest. A part of length zero is left out, as it would hide from some libraries that
  // the whole is contiguous.
  const std::array lengths{static_cast<int>(count / kChunk), static_cast<int>(count % kChunk)};
  const std::array offsets{static_cast<MPI_Aint>(offset),
                           static_cast<MPI_Aint>(offset + (count - count % kChunk) * element_size)};
  const std::array types{chunk, element};
  const int first = lengths[0] == 0 ? 1 : 0;
  const int parts = lengths[0] == 0 || lengths[1] == 0 ? 1 : 2;
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(parts, &lengths.at(first), &offsets.at(first), &types.at(first), &whole);
  MPI_Type_commit(&whole);
  MPI_Type_free(&chunk);
  return whole;
}

}  // namespace fabmark::coro

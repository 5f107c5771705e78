#include "comm/channel.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

namespace fabmark {
namespace {

constexpr int kTreeTag = 1;
constexpr int kShiftTag = 2;

int position_in(MPI_Comm comm, const std::vector<int>& members) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return static_cast<int>(std::ranges::find(members, rank) - members.begin());
}

}  // namespace

Channel::Channel(MPI_Comm comm, std::vector<int> members, Waiting waiting)
    : comm_(comm), members_(std::move(members)), waiting_(waiting), rank_(position_in(comm, members_)) {
  const int span = leads() ? static_cast<int>(std::bit_ceil(members_.size())) : rank_ & -rank_;
  for (int step = span / 2; step > 0; step /= 2) {
    if (rank_ + step < size()) children_.push_back(rank_ + step);
  }
}

void Channel::shift(std::span<const std::byte> outgoing, std::span<std::byte> incoming, int distance) const {
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Request departure = MPI_REQUEST_NULL;
  PMPI_Irecv(incoming.data(), static_cast<int>(incoming.size()), MPI_BYTE,
             members_[(rank_ + size() - distance) % size()], kShiftTag, comm_, &arrival);
  PMPI_Isend(outgoing.data(), static_cast<int>(outgoing.size()), MPI_BYTE,
             members_[(rank_ + distance) % size()], kShiftTag, comm_, &departure);
  wait(departure);
  wait(arrival);
}

std::int64_t Channel::largest(std::int64_t value) const {
  for (int step = 1; step < size(); step *= 2) {
    std::int64_t other = 0;
    shift(std::as_bytes(std::span(&value, 1)), std::as_writable_bytes(std::span(&other, 1)), step);
    value = std::max(value, other);
  }
  return value;
}

bool Channel::has_message_from(int rank) const {
  int found = 0;
  PMPI_Iprobe(members_[rank], kTreeTag, comm_, &found, MPI_STATUS_IGNORE);
  return found != 0;
}

std::string Channel::first_text(const std::string& mine) const {
  const std::int64_t owner = -largest(mine.empty() ? -size() : -rank_);
  if (owner == size()) return "";
  const std::string offered = owner == rank_ ? mine : "";
  std::string text = offered;
  text.resize(largest(std::ssize(offered)));
  reduce(std::span(text), [](char& into, char other) { into = other != 0 ? other : into; });
  broadcast(std::span(text));
  return text;
}

void Channel::send_bytes(std::span<const std::byte> bytes, int to) const {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, members_[to], kTreeTag, comm_, &request);
  wait(request);
}

void Channel::receive_bytes(std::span<std::byte> bytes, int from) const {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Irecv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, members_[from], kTreeTag, comm_,
             &request);
  wait(request);
}

void Channel::wait(MPI_Request& request) const {
  using namespace std::chrono_literals;
  if (waiting_ == Waiting::spin) {
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    int done = 0;
    PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    // Naps grow with the wait: few wake-ups disturb the others, and oversleeping costs a bounded share.
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waiting_ == Waiting::nap && waited > 20us) {
      std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 8, 200us, 10ms));
    } else {
      std::this_thread::yield();
    }
  }
}

}  // namespace fabmark

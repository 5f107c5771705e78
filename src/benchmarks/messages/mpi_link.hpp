#pragma once

#include <vector>

#include "benchmarks/counts.hpp"
#include "benchmarks/messages/message_patterns.hpp"

namespace fabmark {

// Messages of one size over plain MPI.
class MpiLink {
 public:
  MpiLink(const Spec& spec, Venue& venue)
      : size_(spec),
        comm_(venue.comm),
        requests_(2 * static_cast<std::size_t>(spec.window) + 1),
        next_(requests_.data()) {}

  void send(const std::byte* from, int peer) const {
    MPI_Send(from, size_.count, size_.type, peer, kDataTag, comm_);
  }

  void receive(std::byte* into, int peer) const {
    MPI_Recv(into, size_.count, size_.type, peer, kDataTag, comm_, MPI_STATUS_IGNORE);
  }

  void send_and_receive(const std::byte* from, int to_peer, std::byte* into, int from_peer) const {
    MPI_Sendrecv(from, size_.count, size_.type, to_peer, kDataTag, into, size_.count, size_.type, from_peer,
                 kDataTag, comm_, MPI_STATUS_IGNORE);
  }

  void post_send(const std::byte* from, int peer) {
    MPI_Isend(from, size_.count, size_.type, peer, kDataTag, comm_, next_++);
  }

  void post_receive(std::byte* into, int peer) {
    MPI_Irecv(into, size_.count, size_.type, peer, kDataTag, comm_, next_++);
  }

  void complete_posted() {
    MPI_Waitall(static_cast<int>(next_ - requests_.data()), requests_.data(), MPI_STATUSES_IGNORE);
    next_ = requests_.data();
  }

  MPI_Comm comm() const { return comm_; }

 protected:
  Count size_;
  MPI_Comm comm_;
  std::vector<MPI_Request> requests_;
  MPI_Request* next_;
};

// The same, with a non-blocking call and a wait for each blocking one.
class NonblockingLink : public MpiLink {
 public:
  using MpiLink::MpiLink;

  void send(const std::byte* from, int peer) {
    post_send(from, peer);
    MPI_Wait(--next_, MPI_STATUS_IGNORE);
  }

  void receive(std::byte* into, int peer) {
    post_receive(into, peer);
    MPI_Wait(--next_, MPI_STATUS_IGNORE);
  }

  void send_and_receive(const std::byte* from, int to_peer, std::byte* into, int from_peer) {
    post_receive(into, from_peer);
    post_send(from, to_peer);
    complete_posted();
  }
};

}  // namespace fabmark

#pragma once

#include <vector>

#include "benchmarks/counts.hpp"
#include "benchmarks/messages/message_patterns.hpp"

// Message patterns over persistent requests. A rehearsal, which moves no data, makes a request for each
// message; the timed run then starts them in the same order.
namespace fabmark {

class RehearsalLink {
 public:
  RehearsalLink(const Spec& spec, Venue& venue) : size_(spec), comm_(venue.comm) {}
  RehearsalLink(const RehearsalLink&) = delete;
  RehearsalLink& operator=(const RehearsalLink&) = delete;
  ~RehearsalLink() { forget(); }

  void post_send(const std::byte* from, int peer) {
    MPI_Send_init(from, size_.count, size_.type, peer, kDataTag, comm_, &requests_.emplace_back());
  }
  void post_receive(std::byte* into, int peer) {
    MPI_Recv_init(into, size_.count, size_.type, peer, kDataTag, comm_, &requests_.emplace_back());
  }
  void send(const std::byte* from, int peer) { post_send(from, peer); }
  void receive(std::byte* into, int peer) { post_receive(into, peer); }
  void send_and_receive(const std::byte* from, int to_peer, std::byte* into, int from_peer) {
    post_receive(into, from_peer);
    post_send(from, to_peer);
  }
  void complete_posted() {}
  MPI_Comm comm() const { return comm_; }

  std::span<MPI_Request> requests() { return requests_; }
  void forget() {
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
    requests_.clear();
  }

 private:
  Count size_;
  MPI_Comm comm_;
  std::vector<MPI_Request> requests_;
};

class PersistentLink {
 public:
  PersistentLink(MPI_Request* rehearsed, MPI_Comm comm)
      : unfinished_(rehearsed), unstarted_(rehearsed), next_(rehearsed), comm_(comm) {}

  void post_send(const std::byte* /*from*/, int /*peer*/) { ++next_; }
  void post_receive(std::byte* /*into*/, int /*peer*/) { ++next_; }
  void send(const std::byte* /*from*/, int /*peer*/) { complete_next(); }
  void receive(std::byte* /*into*/, int /*peer*/) { complete_next(); }
  void send_and_receive(const std::byte* /*from*/, int /*to_peer*/, std::byte* /*into*/, int /*from_peer*/) {
    next_ += 2;
    complete_posted();
  }
  // MPI passes over those that a send or receive has completed.
  void complete_posted() {
    start_posted();
    MPI_Waitall(static_cast<int>(next_ - unfinished_), unfinished_, MPI_STATUSES_IGNORE);
    unfinished_ = next_;
  }
  MPI_Comm comm() const { return comm_; }

  MPI_Request* next() const { return next_; }

 private:
  void start_posted() {
    if (next_ != unstarted_) MPI_Startall(static_cast<int>(next_ - unstarted_), unstarted_);
    unstarted_ = next_;
  }
  void complete_next() {
    start_posted();
    MPI_Start(next_);
    MPI_Wait(next_, MPI_STATUS_IGNORE);
    unstarted_ = ++next_;
  }

  MPI_Request* unfinished_;
  MPI_Request* unstarted_;
  MPI_Request* next_;
  MPI_Comm comm_;
};

// Every operation of the pattern must have the same peers.
// A rehearsal does send a pattern's acknowledgements, so partners must move their buffers at the same times.
template <class Pattern>
class PersistentPattern {
 public:
  PersistentPattern(const Spec& spec, Venue& venue) : rehearsal_(spec, venue), peers_(spec) {}

  void bind(const Slots& slots, std::uint64_t /*number*/, int batch) {
    buffers_move_ = slots.send_stride != 0 || slots.receive_stride != 0;
    const Binding wanted{slots.send, slots.receive, buffers_move_ ? batch : 1};
    if (wanted != bound_) {
      bound_ = wanted;
      rehearsal_.forget();
      Slots at = slots;
      for (int i = 0; i < wanted.operations; ++i) Pattern::run(rehearsal_, peers_, at);
    }
    next_ = rehearsal_.requests().data();
  }

  void run(Slots& slots) {
    PersistentLink link(next_, rehearsal_.comm());
    Pattern::run(link, peers_, slots);
    next_ = buffers_move_ ? link.next() : next_;
  }

 private:
  struct Binding {
    const std::byte* send = nullptr;
    const std::byte* receive = nullptr;
    int operations = 0;

    bool operator==(const Binding&) const = default;
  };

  RehearsalLink rehearsal_;
  pattern::Peers peers_;
  Binding bound_;
  bool buffers_move_ = false;
  MPI_Request* next_ = nullptr;
};

}  // namespace fabmark

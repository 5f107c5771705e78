#pragma once

#include <vector>

#include "benchmarks/benchmark.hpp"
#include "gpu/gpu.hpp"

namespace fabmark {

// Messages between GPUs over an MPI that knows only host memory. They travel in pieces through a ring of
// pinned slots, so that one piece is on the wire while the next is copied. A side in host memory cuts the
// same pieces, and copies nothing.
class StagedLink {
 public:
  StagedLink(const Spec& spec, Venue& venue);
  static std::uint64_t staging_bytes(const Spec& spec);

  void send(const std::byte* from, int peer);
  void receive(std::byte* into, int peer);
  void send_and_receive(const std::byte* from, int to_peer, std::byte* into, int from_peer);
  void post_send(const std::byte* from, int peer) {
    out_.messages.push_back({const_cast<std::byte*>(from), peer});
  }
  void post_receive(std::byte* into, int peer) { in_.messages.push_back({into, peer}); }
  void complete_posted();

  MPI_Comm comm() const { return comm_; }

 private:
  struct Message {
    std::byte* data;
    int peer;
  };

  struct Slot {
    std::byte* bounce;
    gpu::Marker copied;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  struct Piece {
    std::byte* data;
    std::byte* wire;  // what MPI is given
    int bytes;
    int peer;
    Slot& slot;
  };

  // Pieces pass through two stages, each in order: a copy and a send, or a receive and a copy.
  struct Pipe {
    std::vector<Message> messages;
    std::vector<Slot> slots;
    std::size_t started = 0;
    std::size_t halfway = 0;
    std::size_t ended = 0;
  };

  Piece piece(Pipe& pipe, std::size_t number) const;
  void advance(Pipe& pipe, auto start, auto pass_on, auto has_ended);
  void progress();
  void drain(const Pipe& pipe);

  MPI_Comm comm_;
  bool copies_;
  std::uint64_t bytes_;
  std::uint64_t piece_bytes_;
  std::size_t pieces_;  // of one message
  Pipe out_;
  Pipe in_;
};

}  // namespace fabmark

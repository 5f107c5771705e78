#include "benchmarks/layers/staged_link.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "benchmarks/messages/message_patterns.hpp"
#include "model/units.hpp"

namespace fabmark {
namespace {

// Filling and emptying the pipe takes two pieces' time, and each piece costs some microseconds of calls.
std::uint64_t piece_size(const Spec& spec) {
  return std::min(spec.bytes, std::clamp(std::bit_floor(spec.bytes / 16), 256 * kKiB, 2 * kMiB));
}

std::size_t piece_count(const Spec& spec) {
  return spec.bytes == 0 ? 1 : (spec.bytes - 1) / piece_size(spec) + 1;
}

std::size_t slot_count(const Spec& spec) {
  const std::size_t within_room = std::clamp<std::size_t>(8 * kMiB / (piece_size(spec) + 1) + 1, 4, 64);
  return std::min(within_room, std::max(spec.window, 2) * piece_count(spec));
}

bool is_complete(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

}  // namespace

std::uint64_t StagedLink::staging_bytes(const Spec& spec) { return 2 * slot_count(spec) * piece_size(spec); }

StagedLink::StagedLink(const Spec& spec, Venue& venue)
    : comm_(venue.comm),
      copies_(is_on_device(spec.memory()) && spec.bytes > 0),
      bytes_(spec.bytes),
      piece_bytes_(piece_size(spec)),
      pieces_(piece_count(spec)) {
  // The last visit's bytes would hide a lost message.
  if (copies_) std::memset(venue.staging, 0xFF, staging_bytes(spec));
  std::byte* bounce = venue.staging;
  for (Pipe* pipe : {&out_, &in_}) {
    pipe->messages.reserve(std::max(spec.window, 2));
    pipe->slots.resize(slot_count(spec));
    if (!copies_) continue;
    for (Slot& slot : pipe->slots) slot = {std::exchange(bounce, bounce + piece_bytes_), gpu::make_marker()};
  }
}

void StagedLink::send(const std::byte* from, int peer) {
  post_send(from, peer);
  drain(out_);
}

void StagedLink::receive(std::byte* into, int peer) {
  post_receive(into, peer);
  drain(in_);
}

void StagedLink::send_and_receive(const std::byte* from, int to_peer, std::byte* into, int from_peer) {
  post_send(from, to_peer);
  post_receive(into, from_peer);
  complete_posted();
}

void StagedLink::complete_posted() {
  drain(out_);
  drain(in_);
}

StagedLink::Piece StagedLink::piece(Pipe& pipe, std::size_t number) const {
  const Message& message = pipe.messages[number / pieces_];
  const std::uint64_t offset = number % pieces_ * piece_bytes_;
  Slot& slot = pipe.slots[number % pipe.slots.size()];
  std::byte* const data = message.data + offset;
  return {data, copies_ ? slot.bounce : data, static_cast<int>(std::min(piece_bytes_, bytes_ - offset)),
          message.peer, slot};
}

// `pass_on` starts the second stage if the first is over, and says whether it was.
void StagedLink::advance(Pipe& pipe, auto start, auto pass_on, auto has_ended) {
  const std::size_t all = pipe.messages.size() * pieces_;
  while (pipe.started < std::min(all, pipe.ended + pipe.slots.size())) start(piece(pipe, pipe.started++));
  while (pipe.halfway < pipe.started && pass_on(piece(pipe, pipe.halfway))) ++pipe.halfway;
  while (pipe.ended < pipe.halfway && has_ended(piece(pipe, pipe.ended))) ++pipe.ended;
  if (pipe.ended < all) return;
  pipe.messages.clear();
  pipe.started = pipe.halfway = pipe.ended = 0;
}

void StagedLink::progress() {
  const auto copy = [this](const Piece& part, gpu::Lane lane, std::byte* to, const std::byte* from) {
    if (!copies_) return;
    gpu::copy(lane, to, from, part.bytes);
    gpu::place(part.slot.copied, lane);
  };
  const auto is_copied = [this](const Piece& part) { return !copies_ || gpu::has_passed(part.slot.copied); };
  advance(
      in_,
      [this](const Piece& part) {
        MPI_Irecv(part.wire, part.bytes, MPI_BYTE, part.peer, kDataTag, comm_, &part.slot.request);
      },
      [&](const Piece& part) {
        if (!is_complete(part.slot.request)) return false;
        copy(part, gpu::Lane::to_device, part.data, part.wire);
        return true;
      },
      is_copied);
  advance(
      out_, [&](const Piece& part) { copy(part, gpu::Lane::to_host, part.wire, part.data); },
      [&](const Piece& part) {
        if (!is_copied(part)) return false;
        MPI_Isend(part.wire, part.bytes, MPI_BYTE, part.peer, kDataTag, comm_, &part.slot.request);
        return true;
      },
      [](const Piece& part) { return is_complete(part.slot.request); });
}

void StagedLink::drain(const Pipe& pipe) {
  while (!pipe.messages.empty()) progress();
}

}  // namespace fabmark

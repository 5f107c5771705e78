#pragma once

#include <array>
#include <cstdlib>
#include <deque>

#include "fabmark/mpi.hpp"
#include "python/view.hpp"

// A letter is any number of frames. Its notice travels under one tag for all, which keeps letters in order.
// The table of sizes and the small frames are packed together, behind the notice if they fit. The rest
// follows under a tag of the letter's own, each large frame straight from its memory and into new memory.
//
// The caller may modify a frame once its write has returned. So a large mutable frame is sent in place only
// if the receiver answers the notice with a prompt clear-to-send, and otherwise from a copy.
namespace fabmark::python {

inline constexpr int kNoticeTag = 0;
// Within every library's eager limit, so that a sender that is busy cannot hold up the notices of others.
inline constexpr std::size_t kLargestNotice = 4000;
using BoxId = std::uint64_t;
inline constexpr BoxId kEveryBox = UINT64_MAX;

struct Notice {
  BoxId to = 0;
  BoxId from = 0;
  std::uint64_t packed_bytes = 0;
  std::uint32_t frames = 0;
  std::int32_t tag = 0;
  std::uint32_t hangs_up = 0;
  std::uint16_t requests_clear_to_send = 0;
  std::uint16_t is_clear_to_send = 0;  // not a letter, but the answer to the one with this `tag`

  bool has_packed_inside() const { return sizeof(Notice) + packed_bytes <= kLargestNotice; }
};

using Transit = std::deque<coro::MpiEndpoint::Operation>;

class OutgoingLetter {
 public:
  // With the GIL, as is its destructor.
  OutgoingLetter(Notice notice, nb::handle frames, nb::handle locate);

  const Notice& notice() const { return notice_; }
  std::size_t bytes() const { return bytes_; }
  bool is_heavy() const { return packed_.size() > kLargestNotice || !large_.empty(); }
  // How long a clear-to-send is worth waiting for: about the time of a copy.
  coro::Clock::duration get_copy_time() const;
  bool is_clear_to_send() const { return is_clear_to_send_; }
  void set_clear_to_send() { is_clear_to_send_ = true; }
  // Whether the transport reads memory that the caller can modify.
  bool has_mutable_frames() const;

  // Call these in order; `copy_mutable_frames` is optional. A device frame is copied to the host by a message
  // to this rank with `copy_tag`. A frame stays in place if there is no memory for its copy.
  void send_notice(coro::MpiEndpoint& endpoint, int to, int tag);
  void copy_mutable_frames(coro::MpiEndpoint& endpoint, int copy_tag);
  void send_large_frames(coro::MpiEndpoint& endpoint, int to);
  bool has_left();

  // Needs the GIL.
  void release_copied_frames();

 private:
  struct LargeFrame {
    std::unique_ptr<View> view;
    std::span<const std::byte> data;  // in `view` or in `copy`
    bool is_mutable;
    std::unique_ptr<void, void (*)(void*)> copy{nullptr, std::free};
  };

  Notice notice_;
  std::size_t bytes_ = 0;
  std::size_t mutable_bytes_ = 0;  // of the large frames
  bool is_clear_to_send_ = false;
  bool are_all_sends_started_ = false;
  std::vector<std::byte> packed_;  // with room for the notice in front
  std::vector<LargeFrame> large_;
  Transit sends_;
};

class IncomingLetter {
 public:
  IncomingLetter(coro::MpiEndpoint& endpoint, int source, std::span<const std::byte> notice);

  const Notice& notice() const { return notice_; }
  int source() const { return source_; }
  bool is_whole() const { return stage_ == Stage::whole; }
  bool needs_room() const { return stage_ == Stage::needs_room; }
  // Whether the frames are due at any moment, because a clear-to-send has just been sent.
  bool expects_frames_now() const { return coro::Clock::now() < busy_wait_deadline_; }
  void advance();

  // These need the GIL, as does the destructor of one that was given room. `allocate` takes a size, and
  // whether it is device memory.
  void make_room(nb::handle allocate, nb::handle locate);
  nb::list frames();

 private:
  enum class Stage { packed_under_way, needs_room, has_room, frames_under_way, whole };

  std::span<const std::uint64_t> table() const { return std::span(packed_).first(notice_.frames); }
  void read_table();

  coro::MpiEndpoint& endpoint_;
  int source_;
  Notice notice_;
  Notice clear_to_send_;
  coro::Clock::time_point busy_wait_deadline_;
  Stage stage_ = Stage::packed_under_way;
  std::vector<std::uint64_t> packed_;
  std::vector<nb::object> large_;
  std::vector<std::unique_ptr<View>> rooms_;
  std::exception_ptr failure_;
  Transit receives_;
};

}  // namespace fabmark::python

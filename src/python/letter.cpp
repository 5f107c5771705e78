#include "python/letter.hpp"

#include <cstring>

namespace fabmark::python {
namespace {

// An entry of the table is a size, where in its page the frame began, and a bit for device memory.
constexpr std::uint64_t kOnDevice = std::uint64_t{1} << 63;
constexpr int kSizeBits = 48;
constexpr std::uint64_t kPageBytes = 4096;
constexpr std::uint64_t kLargestPacked = 16 << 10;
// Below this size, a copy costs less than the round trip for a clear-to-send.
constexpr std::size_t kMinZeroCopyBytes = 256 << 10;
constexpr std::size_t kCopyBytesPerMicrosecond = 5000;
constexpr std::chrono::microseconds kMinCopyTime{50};
constexpr std::chrono::milliseconds kMaxFrameBusyWait{2};

std::uint64_t place_in_page(const View& view) {
  return reinterpret_cast<std::uintptr_t>(view.data()) % kPageBytes;
}
std::uint64_t entry_for(const View& view) {
  return view.size() | place_in_page(view) << kSizeBits | (view.is_on_device() ? kOnDevice : 0);
}
std::uint64_t size_in(std::uint64_t entry) { return entry % (std::uint64_t{1} << kSizeBits); }
bool travels_alone(std::uint64_t entry) { return size_in(entry) > kLargestPacked || entry >= kOnDevice; }

// The kernel's copy between processes can be three times slower where the two begin at different places in a
// page.
nb::object room_for(std::uint64_t entry, nb::handle allocate, nb::handle locate) {
  const std::uint64_t size = size_in(entry);
  if (entry >= kOnDevice || size < 16 * kPageBytes) return allocate(size, entry >= kOnDevice);
  const nb::object roomy = allocate(size + kPageBytes, false);
  const std::uint64_t skipped =
      ((entry >> kSizeBits) - place_in_page(View(roomy, true, locate))) % kPageBytes;
  return roomy[nb::slice(skipped, skipped + size)];
}

// Operations that have ended well are taken off.
bool all_have_ended(Transit& transit, std::exception_ptr& failure) {
  for (; !transit.empty() && transit.front().test(); transit.pop_front()) {
    try {
      transit.front().result();
    } catch (const coro::Error&) {
      if (!failure) failure = std::current_exception();
    }
  }
  return transit.empty();
}

}  // namespace

OutgoingLetter::OutgoingLetter(Notice notice, nb::handle frames, nb::handle locate) : notice_(notice) {
  notice_.frames = nb::len(frames);
  packed_.reserve(kLargestNotice);
  packed_.resize(sizeof(Notice) + notice_.frames * sizeof(std::uint64_t));
  for (std::size_t i = 0; i < notice_.frames; ++i) {
    auto view = std::make_unique<View>(frames[i], false, locate);
    const std::uint64_t entry = entry_for(*view);
    std::memcpy(&packed_[sizeof(Notice) + i * sizeof entry], &entry, sizeof entry);
    bytes_ += view->size();
    if (travels_alone(entry)) {
      const std::span data(static_cast<const std::byte*>(view->data()), view->size());
      const bool is_mutable = !view->is_immutable();
      if (is_mutable) mutable_bytes_ += data.size();
      if (view->is_on_device() || mutable_bytes_ >= kMinZeroCopyBytes) notice_.requests_clear_to_send = 1;
      large_.push_back({std::move(view), data, is_mutable});
    } else {
      const auto* const first = static_cast<const std::byte*>(view->data());
      packed_.insert(packed_.end(), first, first + view->size());
    }
  }
  notice_.packed_bytes = packed_.size() - sizeof(Notice);
}

coro::Clock::duration OutgoingLetter::get_copy_time() const {
  return kMinCopyTime + std::chrono::microseconds(mutable_bytes_ / kCopyBytesPerMicrosecond);
}

bool OutgoingLetter::has_mutable_frames() const {
  return std::ranges::any_of(large_, &LargeFrame::is_mutable);
}

void OutgoingLetter::send_notice(coro::MpiEndpoint& endpoint, int to, int tag) {
  const auto post = [&](const void* from, std::size_t bytes, int under) {
    sends_.emplace_back(endpoint, coro::MpiEndpoint::Operation::Send{from, {to, under, bytes}});
  };
  notice_.tag = tag;
  std::memcpy(packed_.data(), &notice_, sizeof notice_);
  post(packed_.data(), notice_.has_packed_inside() ? packed_.size() : sizeof(Notice), kNoticeTag);
  if (!notice_.has_packed_inside()) post(&packed_[sizeof(Notice)], notice_.packed_bytes, tag);
}

void OutgoingLetter::copy_mutable_frames(coro::MpiEndpoint& endpoint, int copy_tag) {
  for (LargeFrame& frame : large_) {
    if (!frame.is_mutable) continue;
    const std::size_t size = frame.data.size();
    frame.copy.reset(std::malloc(size + kPageBytes));
    if (!frame.copy) continue;
    // The receiver aligns its buffer to the page offset that the table gives.
    auto* const copy =
        static_cast<std::byte*>(frame.copy.get()) +
        (place_in_page(*frame.view) - reinterpret_cast<std::uintptr_t>(frame.copy.get())) % kPageBytes;
    if (frame.view->is_on_device()) {
      auto receive = endpoint.receive(copy, size, endpoint.rank(), copy_tag);
      auto send = endpoint.send(frame.data.data(), size, endpoint.rank(), copy_tag);
      while (!receive.test()) send.test();
      while (!send.test()) std::this_thread::yield();
      receive.result();
    } else {
      std::memcpy(copy, frame.data.data(), size);
    }
    frame.data = {copy, size};
    frame.is_mutable = false;
  }
}

void OutgoingLetter::send_large_frames(coro::MpiEndpoint& endpoint, int to) {
  for (const LargeFrame& frame : large_) {
    sends_.emplace_back(endpoint, coro::MpiEndpoint::Operation::Send{frame.data.data(),
                                                                     {to, notice_.tag, frame.data.size()}});
  }
  are_all_sends_started_ = true;
}

void OutgoingLetter::release_copied_frames() {
  for (LargeFrame& frame : large_) {
    if (frame.copy) frame.view.reset();
  }
}

// As with a socket, the writer has gone on; MPI fails a send only when the job is lost.
bool OutgoingLetter::has_left() {
  std::exception_ptr unheard;
  return are_all_sends_started_ && all_have_ended(sends_, unheard);
}

IncomingLetter::IncomingLetter(coro::MpiEndpoint& endpoint, int source, std::span<const std::byte> notice)
    : endpoint_(endpoint), source_(source) {
  std::memcpy(&notice_, notice.data(), sizeof notice_);
  packed_.resize(notice_.packed_bytes / sizeof(std::uint64_t) + 1);
  if (notice_.has_packed_inside()) {
    std::memcpy(packed_.data(), notice.data() + sizeof notice_, notice_.packed_bytes);
    read_table();
  } else {
    receives_.emplace_back(endpoint, coro::MpiEndpoint::Operation::Receive{
                                         packed_.data(), {source, notice_.tag, notice_.packed_bytes}});
  }
}

void IncomingLetter::read_table() {
  stage_ = !failure_ && std::ranges::any_of(table(), travels_alone) ? Stage::needs_room : Stage::whole;
}

void IncomingLetter::make_room(nb::handle allocate, nb::handle locate) {
  try {
    for (const std::uint64_t entry : table()) {
      if (!travels_alone(entry)) continue;
      large_.push_back(room_for(entry, allocate, locate));
      rooms_.push_back(std::make_unique<View>(large_.back(), true, locate));
    }
  } catch (const nb::python_error&) {
    failure_ = std::current_exception();
  }
  stage_ = Stage::has_room;
}

void IncomingLetter::advance() {
  if (stage_ == Stage::has_room) {
    // A frame without room is received into nothing, so that its sender gets its buffer back.
    const std::size_t count = std::ranges::count_if(table(), travels_alone);
    for (std::size_t i = 0; i < count; ++i) {
      const View* const room = i < rooms_.size() ? rooms_[i].get() : nullptr;
      receives_.emplace_back(endpoint_, coro::MpiEndpoint::Operation::Receive{
                                            room != nullptr ? room->data() : nullptr,
                                            {source_, notice_.tag, room != nullptr ? room->size() : 0}});
    }
    if (notice_.requests_clear_to_send != 0) {
      clear_to_send_ = {.tag = notice_.tag, .is_clear_to_send = 1};
      receives_.emplace_back(endpoint_, coro::MpiEndpoint::Operation::Send{
                                            &clear_to_send_, {source_, kNoticeTag, sizeof clear_to_send_}});
      busy_wait_deadline_ = coro::Clock::now() + kMaxFrameBusyWait;
    }
    stage_ = Stage::frames_under_way;
  }
  if (needs_room() || !all_have_ended(receives_, failure_)) return;
  if (stage_ == Stage::packed_under_way)
    read_table();
  else
    stage_ = Stage::whole;
}

nb::list IncomingLetter::frames() {
  if (failure_) std::rethrow_exception(failure_);
  nb::list frames;
  const char* packed = reinterpret_cast<const char*>(packed_.data() + notice_.frames);
  auto large = large_.begin();
  for (const std::uint64_t entry : table()) {
    if (travels_alone(entry)) {
      frames.append(*large++);
    } else {
      frames.append(nb::bytearray(packed, size_in(entry)));
      packed += size_in(entry);
    }
  }
  return frames;
}

}  // namespace fabmark::python

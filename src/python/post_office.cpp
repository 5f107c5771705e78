#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <list>
#include <unordered_map>

#include "python/awaitable.hpp"
#include "python/letter.hpp"
#include "python/parts.hpp"
#include "python/runtime.hpp"

// Numbered boxes between which letters travel, for Dask's comms. One receive takes the notices for all boxes
// of a rank, so a letter moves whether or not its box is being read, and the cost of waiting does not grow
// with the boxes.
namespace fabmark::python {
namespace {

class PostOffice final : public Hub {
 public:
  PostOffice(std::string name, const nb::object& wake, nb::object allocate, nb::object locate)
      : Hub(wake), names_{std::move(name)}, allocate_(std::move(allocate)), locate_(std::move(locate)) {}

  void open(MPI_Comm comm) {
    endpoint_ = std::make_unique<coro::MpiEndpoint>(comm);
    names_ = coro::PrivateCommunicator(comm).gather_texts(names_.front());
    await_notice();
  }

  const std::vector<std::string>& names() const { return names_; }
  int descriptor() const override { return endpoint_->descriptor(); }

  void open_box(BoxId id) {
    const Hold hold(*this);
    boxes_.try_emplace(id);
  }

  // Whoever has written, or writes later, is hung up on.
  void shut_box(BoxId id) {
    const Hold hold(*this);
    auto box = boxes_.extract(id);
    if (box.empty()) return;
    if (box.mapped().reader != nullptr) announce(*box.mapped().reader);
    for (auto& letter : box.mapped().letters) turned_away_.push_back(letter);
    wake();
  }

  // Returns the bytes in the frames, and None or an awaitable. Once that has completed, the caller may modify
  // the frames.
  nb::tuple post(int rank, BoxId to, BoxId from, nb::handle frames) {
    const auto letter = std::make_shared<OutgoingLetter>(Notice{to, from}, frames, locate_);
    const Hold hold(*this);
    if (const auto box = boxes_.find(from); box != boxes_.end()) {
      box->second.peer = rank;
      if (const auto gone = goodbyes_.find(rank); gone != goodbyes_.end())
        box->second.letters.push_back(gone->second);
    }
    const bool has_left = dispatch(rank, letter);
    if (has_left || !letter->has_mutable_frames()) return nb::make_tuple(letter->bytes(), nb::none());
    return nb::make_tuple(letter->bytes(),
                          make_awaitable(*this, std::make_unique<SendCompletion>(*this, letter)));
  }

  void hang_up(int rank, BoxId to) {
    dispatch(rank, std::make_shared<OutgoingLetter>(Notice{.to = to, .hangs_up = 1}, nb::tuple(), locate_));
  }

  // Whether a hang-up is all that is left to read.
  bool is_hung_up(BoxId id) {
    const Hold hold(*this);
    take_notices();
    if (!arriving_.empty() || !turned_away_.empty()) wake();
    const auto box = boxes_.find(id);
    return is_shut_down_ || box == boxes_.end() ||
           (!box->second.letters.empty() && box->second.letters.front()->notice().hangs_up != 0);
  }

  bool has_all_left(BoxId from) {
    const Hold hold(*this);
    return std::ranges::none_of(leaving_, [&](auto& letter) { return letter->notice().from == from; });
  }

  nb::object take(BoxId id) { return make_awaitable(*this, std::make_unique<Reading>(*this, id)); }

 private:
  using Letter = std::shared_ptr<IncomingLetter>;

  struct Box {
    std::deque<Letter> letters;
    Awaited* reader = nullptr;
    int peer = -1;  // the rank that it has written to

    bool is_readable() const { return !letters.empty() && letters.front()->is_whole(); }
  };

  // Gives the frames, the rank and the box that they came from; or None for a hang-up.
  struct Reading final : Awaited {
    Reading(PostOffice& owner, BoxId box_id) : office(owner), id(box_id) {}

    Box* box() const {
      const auto found = office.boxes_.find(id);
      return found != office.boxes_.end() && !office.is_shut_down_ ? &found->second : nullptr;
    }
    bool can_end() const { return box() == nullptr || box()->is_readable(); }
    bool is_heavy() const override { return !can_end(); }
    bool test() override { return can_end() || (office.advance(), can_end()); }
    void watch() override {
      if (can_end())
        office.announce(*this);
      else
        box()->reader = this;
    }
    bool call_off() override {
      if (box() != nullptr && box()->reader == this) box()->reader = nullptr;
      return true;
    }
    nb::object result() override {
      Letter letter;
      if (const Hold hold(office);
          box() != nullptr && box()->is_readable() && box()->letters.front()->notice().hangs_up == 0) {
        letter = std::move(box()->letters.front());
        box()->letters.pop_front();
      }
      if (!letter) return nb::none();
      return nb::make_tuple(letter->frames(), letter->source(), letter->notice().from);
    }

    PostOffice& office;
    BoxId id;
  };

  // Completes when a letter has left.
  struct SendCompletion final : Awaited {
    SendCompletion(PostOffice& owner, std::shared_ptr<OutgoingLetter> sent)
        : office(owner), letter(std::move(sent)) {}

    bool is_heavy() const override { return true; }
    bool test() override { return letter->has_left() || (office.advance(), letter->has_left()); }
    void watch() override {
      if (letter->has_left())
        office.announce(*this);
      else
        office.send_waiters_.push_back(this);
    }
    bool call_off() override {
      std::erase(office.send_waiters_, this);
      return true;
    }
    nb::object result() override { return nb::none(); }

    PostOffice& office;
    std::shared_ptr<OutgoingLetter> letter;
  };

  int allocate_tag() { return last_tag_ = last_tag_ % endpoint_->largest_tag() + 1; }

  // Returns whether the letter has left.
  bool dispatch(int rank, const std::shared_ptr<OutgoingLetter>& letter) {
    const Hold hold(*this);
    bool has_left = false;
    const auto send_notice = [&] { letter->send_notice(*endpoint_, rank, allocate_tag()); };
    const auto send_frames = [&] {
      if (letter->has_mutable_frames() && !letter->is_clear_to_send() && !is_shut_down_)
        letter->copy_mutable_frames(*endpoint_, allocate_tag());
      letter->send_large_frames(*endpoint_, rank);
      has_left = letter->has_left();
    };
    if (letter->notice().requests_clear_to_send != 0) {
      leaving_.push_back(letter);
      wait_for_clear_to_send(*letter, send_notice, send_frames);
      wake();
    } else {
      const auto send = [&] {
        send_notice();
        send_frames();
      };
      letter->is_heavy() ? Gil::lend_during(send) : send();
      if (!has_left) leaving_.push_back(letter);
      // A letter to this rank rings no bell.
      if (!has_left || rank == endpoint_->rank()) wake();
    }
    letter->release_copied_frames();
    return has_left;
  }

  // Calls `send_frames` when the receiver is ready, or when a copy would have been faster. Meanwhile it
  // accepts incoming letters, so two ranks can write to each other. Taking the GIL can block for
  // milliseconds, so it is taken only to allocate buffers for those.
  void wait_for_clear_to_send(const OutgoingLetter& letter, const auto& send_notice,
                              const auto& send_frames) {
    std::optional<Clock::time_point> deadline;
    bool is_sent = false;
    const auto poll = [&] {
      if (!deadline) {
        send_notice();
        deadline = Clock::now() + letter.get_copy_time();
      }
      for (advance(); !letter.is_clear_to_send() && Clock::now() < *deadline; advance()) {
        if (needs_receive_buffers()) return;
        std::this_thread::yield();
      }
      send_frames();
      is_sent = true;
    };
    while (true) {
      Gil::lend_during(poll);
      if (is_sent) return;
      allocate_receive_buffers();
    }
  }

  void await_notice() {
    next_notice_ = std::make_unique<coro::MpiEndpoint::Operation>(
        *endpoint_, coro::MpiEndpoint::Operation::Receive{notice_.data(),
                                                          {coro::kAnySource, kNoticeTag, notice_.size()}});
  }

  void tell_reader(BoxId id) {
    const auto box = boxes_.find(id);
    if (box != boxes_.end() && box->second.reader != nullptr && box->second.is_readable())
      announce(*std::exchange(box->second.reader, nullptr));
  }

  void take_notices() {
    constexpr int kMostAtOnce = 64;
    for (int taken = 0; taken < kMostAtOnce && !is_shut_down_ && next_notice_->test(); ++taken) {
      const coro::Envelope envelope = next_notice_->result();
      Notice notice;
      std::memcpy(&notice, notice_.data(), sizeof notice);
      if (notice.is_clear_to_send != 0) {
        for (const auto& letter : leaving_) {
          if (letter->notice().tag == notice.tag) letter->set_clear_to_send();
        }
        await_notice();
        continue;
      }
      const auto letter = std::make_shared<IncomingLetter>(*endpoint_, envelope.peer, std::span(notice_));
      await_notice();
      if (!letter->is_whole()) arriving_.push_back(letter);
      deliver(letter);
    }
  }

  void deliver(const Letter& letter) {
    if (letter->notice().to == kEveryBox) {
      goodbyes_.emplace(letter->source(), letter);
      for (auto& [id, box] : boxes_) {
        if (box.peer != letter->source()) continue;
        box.letters.push_back(letter);
        tell_reader(id);
      }
    } else if (const auto box = boxes_.find(letter->notice().to); box != boxes_.end()) {
      box->second.letters.push_back(letter);
      tell_reader(box->first);
    } else {
      turned_away_.push_back(letter);
    }
  }

  void advance() {
    take_notices();
    for (auto letter = arriving_.begin(); letter != arriving_.end();) {
      (*letter)->advance();
      if (!(*letter)->is_whole()) {
        ++letter;
        continue;
      }
      tell_reader((*letter)->notice().to);
      spent_.push_back(std::move(*letter));
      letter = arriving_.erase(letter);
    }
    leaving_.remove_if([&](auto& letter) { return letter->has_left() && (spent_.push_back(letter), true); });
    notify_send_waiters();
  }

  void notify_send_waiters() {
    std::erase_if(send_waiters_, [&](SendCompletion* waiter) {
      return waiter->letter->has_left() && (announce(*waiter), true);
    });
  }

  Clock::duration drive() override {
    const Clock::duration nap = endpoint_->step();
    advance();
    // The sender's write now depends on this rank, which may not get the GIL back soon if it returns.
    while (std::ranges::any_of(arriving_, &IncomingLetter::expects_frames_now) && !needs_receive_buffers()) {
      std::this_thread::yield();
      advance();
    }
    // A sender that has just been heard from will not ring.
    return arriving_.empty() && !endpoint_->has_just_worked() ? nap : Clock::duration::zero();
  }

  // As the end of a process closes its sockets.
  void tell_of_leaving() override {
    static constexpr Notice kGoodbye{.to = kEveryBox, .hangs_up = 1};
    for (int rank = 0; rank < endpoint_->size(); ++rank)
      own_goodbyes_.emplace_back(
          *endpoint_, coro::MpiEndpoint::Operation::Send{&kGoodbye, {rank, kNoticeTag, sizeof kGoodbye}});
  }

  void shut_down() override {
    is_shut_down_ = true;
    endpoint_->close();
    notify_send_waiters();
    for (auto& [id, box] : boxes_) {
      if (box.reader != nullptr) announce(*std::exchange(box.reader, nullptr));
    }
  }

  bool needs_receive_buffers() const { return std::ranges::any_of(arriving_, &IncomingLetter::needs_room); }
  bool has_chores() const override {
    return !spent_.empty() || !turned_away_.empty() || needs_receive_buffers();
  }

  // Any of these can run Python code that comes back here, so each works on its own copy.
  void do_chores() override {
    const auto released = std::exchange(spent_, {});
    for (const Letter& letter : std::exchange(turned_away_, {})) {
      if (letter->notice().hangs_up == 0) hang_up(letter->source(), letter->notice().from);
    }
    allocate_receive_buffers();
  }

  void allocate_receive_buffers() {
    for (const Letter& letter : std::vector(arriving_.begin(), arriving_.end())) {
      if (letter->needs_room()) letter->make_room(allocate_, locate_);
    }
  }

  std::vector<std::string> names_;
  nb::object allocate_;
  nb::object locate_;
  std::unique_ptr<coro::MpiEndpoint> endpoint_;
  bool is_shut_down_ = false;
  int last_tag_ = 0;
  std::array<std::byte, kLargestNotice> notice_{};
  std::unique_ptr<coro::MpiEndpoint::Operation> next_notice_;
  std::unordered_map<BoxId, Box> boxes_;
  std::list<Letter> arriving_;
  std::list<std::shared_ptr<OutgoingLetter>> leaving_;
  std::vector<SendCompletion*> send_waiters_;
  std::vector<Letter> turned_away_;
  std::unordered_map<int, Letter> goodbyes_;  // of the ranks that have left
  Transit own_goodbyes_;
  std::vector<std::shared_ptr<void>> spent_;  // letters that may be destroyed only with the GIL
};

}  // namespace

void define_post_office(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<PostOffice, Hub>(module, "PostOffice")
      .def_prop_ro("names", &PostOffice::names)
      .def("open_box", &PostOffice::open_box)
      .def("shut_box", &PostOffice::shut_box)
      .def("post", &PostOffice::post)
      .def("hang_up", &PostOffice::hang_up)
      .def("is_hung_up", &PostOffice::is_hung_up)
      .def("has_all_left", &PostOffice::has_all_left)
      .def("take", &PostOffice::take);
  module.def(
      "open_post_office",
      [](const std::string& name, std::optional<int> handle, const nb::object& wake,
         const nb::object& allocate,
         const nb::object& locate) { return make_hub<PostOffice>(handle, 2, name, wake, allocate, locate); },
      "name"_a, "comm"_a.none(), "wake"_a, "allocate"_a, "locate"_a, nb::rv_policy::reference);
}

}  // namespace fabmark::python

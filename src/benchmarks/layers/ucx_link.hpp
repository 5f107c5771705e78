#pragma once

#include "benchmarks/layers/progress_axis.hpp"
#include "benchmarks/messages/message_patterns.hpp"
#include "fabmark/ucx.hpp"

namespace fabmark {

struct RawUcx {
  RawUcx(MPI_Comm parent, coro::Progress progress) : comm(parent), transport(comm, progress) {}
  RawUcx(const RawUcx&) = delete;
  RawUcx& operator=(const RawUcx&) = delete;
  ~RawUcx() { transport.close(); }

  coro::PrivateCommunicator comm;
  coro::UcxTransport transport;
};

// UCX's tag calls and a loop round its progress.
class RawUcxLink {
 public:
  RawUcxLink(const Spec& spec, Venue& venue)
      : progress_(progress_of(spec)),
        ucx_(venue.kept<ByProgress<RawUcx>>().at(progress_).transport),
        bytes_(spec.bytes),
        looks_at_once_(progress_ == coro::Progress::event || venue.channel.waiting() != Waiting::spin) {
    posted_.reserve(2 * spec.window + 2);
  }

  void send(const std::byte* from, int peer) { wait(start_send(from, bytes_, peer, kDataTag)); }
  void receive(std::byte* into, int peer) { wait(start_receive(into, bytes_, peer, kDataTag)); }
  void acknowledge(int peer) { wait(start_send(nullptr, 0, peer, kAcknowledgeTag)); }
  void await_acknowledgement(int peer) { wait(start_receive(nullptr, 0, peer, kAcknowledgeTag)); }
  void post_send(const std::byte* from, int peer) {
    posted_.push_back(start_send(from, bytes_, peer, kDataTag));
  }
  void post_receive(std::byte* into, int peer) {
    posted_.push_back(start_receive(into, bytes_, peer, kDataTag));
  }
  void complete_posted() {
    for (const Started& one : posted_) wait(one);
    posted_.clear();
  }
  void progress() { ucx_.progress(); }

 private:
  struct Started {
    void* request;
    bool is_send;
  };

  Started start_send(const std::byte* from, std::size_t bytes, int peer, int tag) {
    Started started{nullptr, true};
    ucx_.send(from, bytes, peer, tag, started.request, outcome_);
    return started;
  }

  Started start_receive(std::byte* into, std::size_t bytes, int peer, int tag) {
    Started started{nullptr, false};
    ucx_.receive(into, bytes, peer, tag, started.request, outcome_);
    return started;
  }

  void wait(Started started) {
    constexpr unsigned kTestsBetweenLooks = 1024;
    std::optional<coro::Clock::time_point> since;
    for (unsigned tests = 1;
         started.request != nullptr && !ucx_.test(started.request, started.is_send, outcome_); ++tests) {
      if (!looks_at_once_ && tests % kTestsBetweenLooks != 0) continue;
      const auto time = coro::Clock::now();
      since = since.value_or(time);
      const bool is_tired =
          progress_ == coro::Progress::event ||
          (progress_ == coro::Progress::adaptive && time - since.value_or(time) > coro::kWakefulness);
      if (!is_tired || !ucx_.prepare_to_sleep()) {
        std::this_thread::yield();
      } else if (!ucx_.has_ended(started.request)) {
        coro::sleep_on(ucx_.descriptor(), std::chrono::milliseconds(100));
      }
    }
    if (outcome_.failure != coro::Failure::none) outcome_.raise();
  }

  coro::Progress progress_;
  coro::UcxTransport& ucx_;
  std::size_t bytes_;
  bool looks_at_once_;  // whether to sleep, or to yield a shared core
  std::vector<Started> posted_;
  coro::Outcome outcome_;
};

}  // namespace fabmark

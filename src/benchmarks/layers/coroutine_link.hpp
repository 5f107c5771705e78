#pragma once

#include "benchmarks/layers/progress_axis.hpp"
#include "benchmarks/messages/message_patterns.hpp"
#include "fabmark/endpoint.hpp"

namespace fabmark {

// Carries each of a pattern's calls out in one long-lived coroutine, as an application's would.
template <class Transport>
class CoroutineLink {
 public:
  CoroutineLink(const Spec& spec, Venue& venue)
      : endpoint_(venue.kept<ByProgress<Endpoint>>().at(progress_of(spec))),
        bytes_(spec.bytes),
        posted_(2 * spec.window + 2),
        server_(serve()) {
    server_.start();
  }

  void send(const std::byte* from, int peer) {
    call({Call::sending, from, nullptr, {peer, kDataTag, bytes_}});
  }
  void receive(std::byte* into, int peer) {
    call({Call::receiving, nullptr, into, {peer, kDataTag, bytes_}});
  }
  void acknowledge(int peer) { call({Call::sending, nullptr, nullptr, {peer, kAcknowledgeTag}}); }
  void await_acknowledgement(int peer) { call({Call::receiving, nullptr, nullptr, {peer, kAcknowledgeTag}}); }
  void post_send(const std::byte* from, int peer) {
    posted_[count_++].emplace(endpoint_, typename Pending::Send{from, {peer, kDataTag, bytes_}});
  }
  void post_receive(std::byte* into, int peer) {
    posted_[count_++].emplace(endpoint_, typename Pending::Receive{into, {peer, kDataTag, bytes_}});
  }
  void complete_posted() { call({Call::completing}); }
  void progress() { endpoint_.step(); }

 private:
  using Endpoint = coro::Endpoint<Transport>;
  using Pending = coro::Operation<Transport>;

  struct Call {
    enum Kind { sending, receiving, completing } kind;
    const std::byte* from;
    std::byte* into;
    coro::Envelope envelope;
  };

  struct NextCall : std::suspend_always {
    std::coroutine_handle<>* idle;
    void await_suspend(std::coroutine_handle<> server) const { *idle = server; }
  };

  coro::Task<> serve() {
    while (true) {
      co_await NextCall{{}, &idle_};
      const auto [peer, tag, bytes] = call_.envelope;
      if (call_.kind == Call::sending) {
        co_await endpoint_.send(call_.from, bytes, peer, tag);
      } else if (call_.kind == Call::receiving) {
        co_await endpoint_.receive(call_.into, bytes, peer, tag);
      } else {
        for (std::optional<Pending>& one : std::span(posted_).first(std::exchange(count_, 0))) {
          Pending& pending = one.value();
          co_await pending;
        }
      }
    }
  }

  void call(const Call& next) {
    call_ = next;
    std::exchange(idle_, {}).resume();
    if (idle_) return;
    endpoint_.run_until([&] { return idle_ || server_.done(); });
    if (!idle_) server_.result();
  }

  Endpoint& endpoint_;
  std::size_t bytes_;
  std::vector<std::optional<Pending>> posted_;
  std::size_t count_ = 0;
  Call call_{};
  std::coroutine_handle<> idle_;
  coro::Task<> server_;
};

}  // namespace fabmark

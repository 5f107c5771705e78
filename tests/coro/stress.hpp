#pragma once

#include <cstring>
#include <random>

#include "check.hpp"

// Every rank sends numbered messages to every rank under several tags, itself included.
namespace fabmark::coro::stress {

using namespace std::chrono_literals;
inline constexpr int kTags = 3;
inline constexpr std::size_t kLargest = 300'000;

// Both ends can work out each message of a lane.
class Lane {
 public:
  Lane(int from, int to, int tag) : random_(from * 10007 + to * 101 + tag + 1) {}

  std::string_view next() {
    static const std::string noise = [] {
      std::mt19937 random(1);
      std::string bytes(2 * kLargest, '\0');
      for (char& byte : bytes) byte = static_cast<char>(random());
      return bytes;
    }();
    const std::size_t most = random_() % 512 == 0 ? kLargest : random_() % 16 == 0 ? 10'000 : 200;
    const std::size_t bytes = random_() % most;
    return std::string_view(noise).substr(random_() % kLargest, bytes);
  }

 private:
  std::minstd_rand random_;
};

template <class Transport>
Task<> send_lane(Endpoint<Transport>& world, int to, int tag, int count) {
  Lane lane(world.rank(), to, tag);
  std::minstd_rand chance(world.rank() + tag + 1);
  for (int i = 0; i < count; ++i) {
    std::string message(lane.next());
    {
      auto sending = world.send(message.data(), message.size(), to, tag);
      // One in a while is given up after a moment, and must arrive all the same.
      if (chance() % 200 == 0) {
        auto limited = sending.within(20us);
        co_await failure_of(limited);
      } else {
        co_await sending;
      }
    }
    std::ranges::fill(message, '?');
    // The answer bounds what waits at the receiver.
    if (i % 64 == 63) co_await world.receive(nullptr, 0, to, tag + kTags);
    if (chance() % 4000 == 0) co_await world.pause(std::chrono::microseconds(chance() % 3000));
  }
}

template <class Transport>
Task<> receive_lane(Endpoint<Transport>& world, int from, int tag, int count, int& interruptions) {
  Lane lane(from, world.rank(), tag);
  std::minstd_rand chance(from + tag + 1);
  std::string fixed(kLargest, '\0');
  std::string grown;
  for (int i = 0; i < count;) {
    const bool knows_size = chance() % 4 != 0;
    auto receiving =
        knows_size ? world.receive(fixed.data(), fixed.size(), from, tag) : world.receive(grown, from, tag);
    if (chance() % 20 == 0) receiving.cancel();
    auto limited = receiving.within(chance() % 20 == 0 ? Clock::duration(5us) : Clock::duration(1h));
    if (const Failure failure = co_await failure_of(limited); failure != Failure::none) {
      require(failure == Failure::cancelled || failure == Failure::timed_out);
      ++interruptions;
      continue;
    }
    const Envelope got = receiving.result();
    require(got.peer == from && got.tag == tag && (knows_size || got.bytes == grown.size()));
    require(std::string_view(knows_size ? fixed : grown).substr(0, got.bytes) == lane.next());
    if (i++ % 64 == 63) co_await world.send(nullptr, 0, from, tag + kTags);
    if (chance() % 4000 == 0) co_await world.pause(std::chrono::microseconds(chance() % 3000));
  }
}

template <class Transport>
void run(Progress progress, int messages) {
  Endpoint<Transport> world(MPI_COMM_WORLD, progress);
  const int count = messages / (world.size() * world.size() * kTags) + 1;
  int interruptions = 0;
  std::vector<Task<>> lanes;
  for (int peer = 0; peer < world.size(); ++peer) {
    for (int tag = 0; tag < kTags; ++tag) {
      lanes.push_back(receive_lane(world, peer, tag, count, interruptions));
      lanes.push_back(send_lane(world, peer, tag, count));
    }
  }
  world.run(when_all(lanes));
  require(interruptions > 0);
  // Nothing came twice.
  for (int tag = 0; tag < kTags; ++tag) {
    std::string extra;
    auto receiving = world.receive(extra, kAnySource, tag);
    auto limited = receiving.within(2ms);
    require(world.run(failure_of(limited)) == Failure::timed_out);
  }
}

}  // namespace fabmark::coro::stress

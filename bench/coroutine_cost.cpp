// usage: mpirun -n 2 coroutine_cost SIZE...
// The coroutine library in its default mode beside raw calls, interleaved; and what it costs while idle.
#include <fmt/format.h>

#include <functional>

#include "fabmark/mpi.hpp"
#include "fabmark/ucx.hpp"
#include "stats/quantiles.hpp"

namespace fabmark::coro {
namespace {

using namespace std::chrono_literals;
using Microseconds = std::chrono::duration<double, std::micro>;
using PingPong = std::function<void(int trips)>;
constexpr int kPingTag = 0;

struct Bare {
  PrivateCommunicator comm{MPI_COMM_WORLD};
  int other = 1 - comm.rank();

  PingPong ping_pong(auto send, auto receive) const {
    return [=, this](int trips) {
      for (int trip = 0; trip < trips; ++trip) {
        if (other == 0) receive();
        send();
        if (other == 1) receive();
      }
    };
  }
};

struct BareMpi : Bare {
  std::vector<MPI_Request> pending;

  void leave_pending(int tag) {
    MPI_Irecv(nullptr, 0, MPI_BYTE, other, tag, comm.get(), &pending.emplace_back());
  }
  void close() {
    for (MPI_Request& request : pending) MPI_Cancel(&request);
    MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE);
  }
  std::vector<PingPong> ways(const char* from, char* into, int bytes) const {
    const auto finish = [](auto start) {
      return [=] {
        MPI_Request request = MPI_REQUEST_NULL;
        start(&request);
        for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      };
    };
    return {ping_pong([=, this] { MPI_Send(from, bytes, MPI_BYTE, other, kPingTag, comm.get()); },
                      [=, this] {
                        MPI_Recv(into, bytes, MPI_BYTE, other, kPingTag, comm.get(), MPI_STATUS_IGNORE);
                      }),
            ping_pong(finish([=, this](auto* request) {
                        MPI_Isend(from, bytes, MPI_BYTE, other, kPingTag, comm.get(), request);
                      }),
                      finish([=, this](auto* request) {
                        MPI_Irecv(into, bytes, MPI_BYTE, other, kPingTag, comm.get(), request);
                      }))};
  }
};

struct BareUcx : Bare {
  UcxTransport ucx{comm, Progress::poll};
  std::vector<void*> pending;
  Outcome outcome;

  void finish(bool has_ended, void*& request, bool is_send) {
    while (!has_ended) has_ended = ucx.test(request, is_send, outcome);
  }
  void leave_pending(int tag) { ucx.receive(nullptr, 0, other, tag, pending.emplace_back(), outcome); }
  void close() {
    for (void*& request : pending) {
      ucx.cancel(request, outcome);
      finish(false, request, false);
    }
    ucx.close();
  }
  std::vector<PingPong> ways(const char* from, char* into, int bytes) {
    return {ping_pong(
        [=, this] {
          void* request = nullptr;
          finish(ucx.send(from, bytes, other, kPingTag, request, outcome), request, true);
        },
        [=, this] {
          void* request = nullptr;
          finish(ucx.receive(into, bytes, other, kPingTag, request, outcome), request, false);
        })};
  }
};

template <class Transport>
Task<> ping_pong(Endpoint<Transport>& world, const char* from, char* into, int bytes, int trips) {
  const int other = 1 - world.rank();
  for (int trip = 0; trip < trips; ++trip) {
    if (other == 0) co_await world.receive(into, bytes, other, kPingTag);
    co_await world.send(from, bytes, other, kPingTag);
    if (other == 1) co_await world.receive(into, bytes, other, kPingTag);
  }
}

template <class Transport>
std::vector<Task<>> wait_in_vain(Endpoint<Transport>& world, int receives) {
  const auto wait = [](Endpoint<Transport>& on, int tag) -> Task<> {
    co_await on.receive(nullptr, 0, 1 - on.rank(), tag);
  };
  std::vector<Task<>> tasks;
  for (int tag = 1; tag <= receives; ++tag) tasks.emplace_back(wait(world, tag)).start();
  return tasks;
}

template <class Transport, class Raw>
void print_ratio(std::string_view name, int bytes, int pending) {
  Endpoint<Transport> world(MPI_COMM_WORLD);
  const auto waiting = wait_in_vain(world, pending);
  Raw raw;
  for (int tag = 1; tag <= pending; ++tag) raw.leave_pending(tag);
  const std::vector<char> from(bytes, 'x');
  std::vector<char> into(bytes);
  std::vector<PingPong> ways = raw.ways(from.data(), into.data(), bytes);
  ways.emplace_back([&](int trips) { world.run(ping_pong(world, from.data(), into.data(), bytes, trips)); });

  ways.front()(4);
  const auto began = Clock::now();
  ways.front()(20);
  // About two milliseconds at a time.
  const auto trips = static_cast<int>(
      std::clamp<std::int64_t>(raw.comm.sum(20 * 1ms / (Clock::now() - began), [] {}), 4, 2000));
  std::vector<std::vector<double>> times(ways.size());
  for (int round = 0; round < 101; ++round) {
    for (std::size_t way = 0; way < ways.size(); ++way) {
      ways[way](2);
      const auto start = Clock::now();
      ways[way](trips);
      times[way].push_back(Microseconds(Clock::now() - start).count() / trips / 2);
    }
  }
  raw.close();
  const std::vector<double>& fastest =
      *std::ranges::min_element(times.begin(), times.end() - 1, {}, [](auto& way) { return median(way); });
  std::vector<double> ratios(fastest.size());
  std::ranges::transform(times.back(), fastest, ratios.begin(), std::divides{});
  if (world.rank() == 0)
    fmt::print("ratio {} {} {} {} {}\n", name, bytes, pending, median(ratios), median(fastest));
}

template <class Transport>
Task<> print_idle_cost(std::string_view name, Endpoint<Transport>& world) {
  const auto waiting = wait_in_vain(world, 100);
  std::vector<double> wake_ups;
  double share = 0;
  for (int round = 0; round <= 41; ++round) {
    Clock::time_point time = Clock::now();
    if (world.rank() == 1) {
      std::this_thread::sleep_for(round == 0 ? 2s : 37ms);
      time = Clock::now();
      co_await world.send(&time, sizeof time, 0, kPingTag);
      continue;
    }
    const Clock::time_point began = time;
    const std::clock_t cpu = std::clock();
    co_await world.receive(&time, sizeof time, 1, kPingTag);
    wake_ups.push_back(Microseconds(Clock::now() - time).count());
    if (round == 0)
      share = static_cast<double>(std::clock() - cpu) / Microseconds(Clock::now() - began).count();
  }
  if (world.rank() == 0) fmt::print("idle {} {} {}\n", name, 100 * share, median(wake_ups));
}

template <class Transport, class Raw>
void measure(std::string_view name, std::span<char*> sizes) {
  print_ratio<Transport, Raw>(name, std::stoi(sizes.front()), 100);
  for (const char* bytes : sizes) print_ratio<Transport, Raw>(name, std::stoi(bytes), 0);
  Endpoint<Transport> world(MPI_COMM_WORLD);
  world.run(print_idle_cost(name, world));
}

}  // namespace
}  // namespace fabmark::coro

int main(int count, char** arguments) {
  if (count < 2) return 2;
  const std::span sizes(arguments + 1, count - 1);
  using namespace fabmark::coro;
  MPI_Init(nullptr, nullptr);
  measure<MpiTransport, BareMpi>("MPI", sizes);
  measure<UcxTransport, BareUcx>("UCX", sizes);
  MPI_Finalize();
}

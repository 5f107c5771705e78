// usage: coro_check mpi|ucx adaptive|poll|event semantics|stress|cycles|unwinding|huge [COUNT]
#include <poll.h>

#include <map>

#include "stress.hpp"

namespace {

std::size_t allocations = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* const memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace fabmark::coro {
namespace {

using namespace std::chrono_literals;
constexpr std::size_t kBeyondEager = 1 << 20;

template <class Transport>
Task<> ends_at_once(Endpoint<Transport>& world) {
  int number = 7;
  int copy = 0;
  const std::size_t before = allocations;
  auto receiving = world.receive(&copy, sizeof copy, world.rank(), 1);
  co_await world.send(&number, sizeof number, world.rank(), 1);
  co_await receiving;
  require(copy == 7 && allocations == before);
}

template <class Transport>
Task<> reports_errors(Endpoint<Transport>& world, int other) {
  for (const std::size_t bytes : {std::size_t{1}, std::size_t{100}, std::size_t{6000}, kBeyondEager}) {
    for (const std::size_t capacity : {std::size_t{0}, std::min<std::size_t>(bytes - 1, 60), bytes - 1}) {
      std::string message(bytes, 'm');
      std::string room(bytes, '.');
      auto receiving = world.receive(room.data(), capacity, other, 2);
      co_await world.pause(2ms * world.rank());  // so that rank 0 has to suspend
      co_await world.send(message.data(), bytes, other, 2);
      require(co_await failure_of(receiving) == Failure::too_long);
      require(room.find('m', capacity) == std::string::npos);
    }
  }
  auto to_nobody = world.send(nullptr, 0, world.size(), 0);
  require(co_await failure_of(to_nobody) == Failure::bad_request);
  auto unanswered = world.receive(nullptr, 0, other, 3);
  Task<Failure> waiting = failure_of(unanswered);
  waiting.start();
  unanswered.cancel();
  require(co_await waiting == Failure::cancelled);
}

template <class Transport>
Task<> receives_while_only_a_send_is_tested(Endpoint<Transport>& world, int other) {
  const std::string message(kBeyondEager, 'm');
  std::string room;
  auto receiving = world.receive(room, other, 20);
  auto sending = world.send(message.data(), message.size(), other, 20);
  for (const auto limit = Clock::now() + 30s; !sending.test();) require(Clock::now() < limit);
  co_await receiving;
  require(room == message);
}

template <class Transport>
Task<> matches_in_order_of_start(Endpoint<Transport>& world, int other) {
  std::string unsized;
  std::string large(kBeyondEager, '.');
  std::array<char, 2> small{};
  char early = 0;
  auto withdrawn = world.receive(&early, 1, other, 6);
  auto first = world.receive(small.data(), 1, other, 6);
  co_await world.send("a", 1, other, 6);
  co_await withdrawn;
  withdrawn.take_back();
  require(co_await failure_of(withdrawn) == Failure::cancelled && first.test() && small[0] == 'a');

  auto second = world.receive(unsized, other, 7);
  auto third = world.receive(large.data(), large.size(), kAnySource, 7);
  auto fourth = world.receive(&small[1], 1, other, 7);
  for (const char* letter : {"b", "c", "d"}) co_await world.send(letter, 1, other, 7);
  co_await fourth;
  co_await third;
  co_await second;
  require(unsized == "b" && large[0] == 'c' && small[1] == 'd');
}

// Both ranks give up a large send before either receives.
template <class Transport>
Task<> gets_its_buffer_back(Endpoint<Transport>& world, int other) {
  std::string message(kBeyondEager, 'm');
  {
    const auto sending = world.send(message.data(), message.size(), other, 4);
  }
  std::ranges::fill(message, '?');
  co_await world.receive(message.data(), message.size(), other, 4);
  require(message == std::string(kBeyondEager, 'm'));
}

template <class Transport>
Task<> pause_and_trade(Endpoint<Transport>& world, int other) {
  co_await world.pause(20ms * world.rank());
  auto sending = world.send("late", 4, other, 5);
  std::string theirs;
  co_await world.receive(theirs, other, 5);
  co_await sending;
  require(theirs == "late");
}

std::string make_message(int index) { return std::string(4000 - 40 * index, static_cast<char>(index + 1)); }

// Each of many pending small receives gets its own message, and writes no byte beyond it.
template <class Transport>
Task<> check_pending_small_receives(Endpoint<Transport>& world, int peer) {
  constexpr int kReceiveCount = 100;
  constexpr int kFirstTag = 100;
  constexpr std::size_t kCapacity = 4000;
  std::vector buffers(kReceiveCount, std::string(kCapacity, '\0'));
  std::deque<Operation<Transport>> receives;
  for (int index = 0; index < kReceiveCount; ++index) {
    receives.emplace_back(world, typename Operation<Transport>::Receive{
                                     buffers[index].data(), {peer, kFirstTag + index, kCapacity}});
  }
  for (int index = kReceiveCount - 1; index >= 0; --index) {
    const std::string message = make_message(index);
    co_await world.send(message.data(), message.size(), peer, kFirstTag + index);
  }
  co_await when_all(receives);
  for (int index = 0; index < kReceiveCount; ++index)
    require(buffers[index] == make_message(index) + std::string(40UL * index, '\0'));
}

template <class Transport>
void check_semantics(Progress progress) {
  Endpoint<Transport> world(MPI_COMM_WORLD, progress);
  const int other = 1 - world.rank();
  // The application's own receive must see none of it.
  MPI_Request own = MPI_REQUEST_NULL;
  int word = 0;
  MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &own);

  world.run(pause_and_trade(world, world.rank()));
  if (progress != Progress::event) {
    Task<> quick = ends_at_once(world);
    quick.start();
    require(quick.done());
  }
  world.run(reports_errors(world, other));
  world.run(receives_while_only_a_send_is_tested(world, other));
  world.run(matches_in_order_of_start(world, other));
  world.run(gets_its_buffer_back(world, other));
  world.run(check_pending_small_receives(world, other));

  Task<> driven = pause_and_trade(world, other);
  for (driven.start(); !driven.done();) {
    pollfd watched{world.descriptor(), POLLIN, 0};
    poll(&watched, 1, static_cast<int>(world.step() / 1ms));
  }
  driven.result();
  world.close();

  const int answer = 42;
  MPI_Send(&answer, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
  MPI_Wait(&own, MPI_STATUS_IGNORE);
  require(word == answer);
}

template <class Transport>
void close_with_work_pending(Progress progress, int cycles) {
  const std::string message(kBeyondEager, 'm');
  for (int cycle = 0; cycle < cycles; ++cycle) {
    Endpoint<Transport> world(MPI_COMM_WORLD, progress);
    const int next = (world.rank() + 1) % world.size();
    std::string grown;
    auto small = world.send(message.data(), 8, next, 1);
    auto large = world.send(message.data(), message.size(), next, 1);
    auto posted = world.receive(nullptr, 0, kAnySource, 2);
    auto unsized = world.receive(grown, next, 3);
    std::array tasks{failure_of(small), failure_of(large), failure_of(posted), failure_of(unsized)};
    for (auto& task : tasks) task.start();
    if (cycle % 2 == 1) continue;  // the destructors end everything
    world.close();
    require(tasks[1].done() && tasks[1].result() == Failure::none);
    require(tasks[2].result() == Failure::closed && tasks[3].result() == Failure::closed);
    auto late = world.send(nullptr, 0, next, 0);
    require(world.run(failure_of(late)) == Failure::closed);
  }
}

// The ranks in `throwing_rank_mask` throw. Their handlers must run while the others still use their
// endpoints, and the others' close must not wait for them.
template <class Transport>
void check_unwinding(Progress progress, int throwing_rank_mask) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int failed_rank_mask = 0;
  try {
    Endpoint<Transport> world(MPI_COMM_WORLD, progress);
    const auto unmatched_send = world.send("x", 1, 1 - rank, 1);
    const auto unmatched_receive = world.receive(nullptr, 0, kAnySource, 2);
    if ((throwing_rank_mask >> rank & 1) != 0) throw std::runtime_error("injected");
    MPI_Barrier(MPI_COMM_WORLD);
  } catch (const std::runtime_error&) {
    failed_rank_mask = 1 << rank;
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Allreduce(MPI_IN_PLACE, &failed_rank_mask, 1, MPI_INT, MPI_BOR, MPI_COMM_WORLD);
  require(failed_rank_mask == throwing_rank_mask);
}

template <class Transport>
Task<> moves_over_two_gibibytes(Endpoint<Transport>& world) {
  constexpr std::size_t kBytes = (std::size_t{2} << 30) + 4097;
  std::vector<char> message(world.rank() == 0 ? kBytes : 0);
  if (world.rank() == 0) {
    message[INT_MAX] = message.back() = 'x';
    co_await world.send(message.data(), kBytes, 1, 0);
  } else {
    const Envelope got = co_await world.receive(message, 0, 0);
    require(got.bytes == kBytes && message[INT_MAX] == 'x' && message.back() == 'x');
  }
}

template <class Transport>
void check(std::string_view what, Progress progress, int count) {
  if (what == "semantics") return check_semantics<Transport>(progress);
  if (what == "stress") return stress::run<Transport>(progress, count);
  if (what == "cycles") return close_with_work_pending<Transport>(progress, count);
  if (what == "unwinding") {
    for (const int throwing_rank_mask : {0b01, 0b10, 0b11, 0b00})
      check_unwinding<Transport>(progress, throwing_rank_mask);
    return;
  }
  require(what == "huge");
  Endpoint<Transport> world(MPI_COMM_WORLD, progress);
  world.run(moves_over_two_gibibytes(world));
}

}  // namespace
}  // namespace fabmark::coro

int main(int count, char** words) {
  using namespace fabmark::coro;
  const std::map<std::string, Progress> modes{
      {"adaptive", Progress::adaptive}, {"poll", Progress::poll}, {"event", Progress::event}};
  MPI_Init(nullptr, nullptr);
  (std::string_view(words[1]) == "ucx"
       ? check<UcxTransport>
       : check<MpiTransport>)(words[3], modes.at(words[2]), count > 4 ? std::stoi(words[4]) : 0);
  std::cout << "passed\n" << std::flush;
  MPI_Finalize();
}

#include "probe/pair.hpp"

#include <thread>

namespace fabmark {
namespace {

// Nothing else sends from point to point on MPI_COMM_WORLD.
constexpr int kPayloadTag = 1;
constexpr int kKnockTag = 2;
constexpr int kSentTag = 3;

constexpr int kKnocks = 3;
constexpr int kPatientKnocks = 5;

}  // namespace

ProbePair::ProbePair(const World& world, int peer, Waiting waiting)
    : channel_(world.channel({0, peer}, waiting)), other_(world.rank() == 0 ? peer : 0) {
  world.channel({0, peer}, channel_.leads() ? waiting : Waiting::nap).broadcast_one(true);
  channel_.largest(0);
}

ProbePair::Order ProbePair::agree_on(Order order) {
  order = channel_.broadcast_one(order);
  for (auto* const buffer : {&outgoing_, &incoming_}) buffer->resize(std::max(buffer->size(), order.bytes));
  return order;
}

void ProbePair::serve() {
  while (true) {
    const Order order = agree_on({});
    switch (order.task) {
      case Task::leave:
        return;
      case Task::stream:
        for (int i = 0; i < order.count; ++i) send(order.kind, order.bytes, kPayloadTag);
        break;
      case Task::offer:
        offer(order);
        break;
      case Task::echo:
        channel_.largest(0);
        ping_pong(order);
        break;
    }
  }
}

void ProbePair::dismiss() { agree_on({Task::leave}); }

void ProbePair::receive_stream(std::uint64_t bytes, int messages) {
  agree_on({.task = Task::stream, .bytes = bytes, .count = messages});
  for (int i = 0; i < messages; ++i) receive(SendKind::nonblocking, bytes, kPayloadTag);
}

// The knocks are synchronous sends into receives that are already posted. The peer's library answers them
// even from within a blocking send, and each answer shows that it had the CPU and the chance to finish that
// send. So a busy machine delays the verdict, and does not change it.
std::optional<bool> ProbePair::is_eager(SendKind kind, std::uint64_t bytes, ProbeClock::duration patience,
                                        ProbeClock::time_point deadline) {
  const int knocks = patience.count() > 0 ? kPatientKnocks : kKnocks;
  agree_on({Task::offer, kind, bytes, knocks});
  const auto await = [&](int tag, ProbeClock::time_point until) {
    while (!has_arrived(tag) && ProbeClock::now() < until) {
      if (channel_.waiting() != Waiting::spin) std::this_thread::yield();
    }
  };
  await(kPayloadTag, ProbeClock::time_point::max());
  await(kSentTag, std::min(deadline, ProbeClock::now() + patience));

  int answered = 0;
  for (; answered < knocks && !has_arrived(kSentTag) && ProbeClock::now() < deadline; ++answered) {
    MPI_Request knock = MPI_REQUEST_NULL;
    PMPI_Issend(nullptr, 0, MPI_BYTE, other_, kKnockTag, MPI_COMM_WORLD, &knock);
    channel_.wait(knock);
  }
  const bool eager = has_arrived(kSentTag);

  for (int rest = answered; rest < knocks; ++rest) send(SendKind::nonblocking, 0, kKnockTag);
  receive(SendKind::nonblocking, bytes, kPayloadTag);
  receive(SendKind::nonblocking, 0, kSentTag);
  return eager || answered == knocks ? std::optional(eager) : std::nullopt;
}

void ProbePair::offer(const Order& order) {
  std::vector<MPI_Request> knocks(order.count);
  for (MPI_Request& knock : knocks)
    PMPI_Irecv(nullptr, 0, MPI_BYTE, other_, kKnockTag, MPI_COMM_WORLD, &knock);
  send(order.kind, order.bytes, kPayloadTag);
  send(SendKind::nonblocking, 0, kSentTag);
  for (MPI_Request& knock : knocks) channel_.wait(knock);
}

double ProbePair::latency_us(SendKind kind, std::uint64_t bytes, int trips) {
  const Order order = agree_on({Task::echo, kind, bytes, trips});
  channel_.largest(0);
  const auto start = ProbeClock::now();
  ping_pong(order);
  return std::chrono::duration<double, std::micro>(ProbeClock::now() - start).count() / trips / 2;
}

void ProbePair::ping_pong(const Order& order) {
  for (int trip = 0; trip < order.count; ++trip) {
    if (channel_.leads()) send(order.kind, order.bytes, kPayloadTag);
    receive(order.kind, order.bytes, kPayloadTag);
    if (!channel_.leads()) send(order.kind, order.bytes, kPayloadTag);
  }
}

void ProbePair::send(SendKind kind, std::uint64_t bytes, int tag) {
  const int count = static_cast<int>(bytes);
  if (kind == SendKind::blocking) {
    PMPI_Send(outgoing_.data(), count, MPI_BYTE, other_, tag, MPI_COMM_WORLD);
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Isend(outgoing_.data(), count, MPI_BYTE, other_, tag, MPI_COMM_WORLD, &request);
  channel_.wait(request);
}

void ProbePair::receive(SendKind kind, std::uint64_t bytes, int tag) {
  const int count = static_cast<int>(bytes);
  if (kind == SendKind::blocking) {
    PMPI_Recv(incoming_.data(), count, MPI_BYTE, other_, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Irecv(incoming_.data(), count, MPI_BYTE, other_, tag, MPI_COMM_WORLD, &request);
  channel_.wait(request);
}

bool ProbePair::has_arrived(int tag) const {
  int arrived = 0;
  PMPI_Iprobe(other_, tag, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
  return arrived != 0;
}

}  // namespace fabmark

#include "fabmark/doorbell.hpp"

#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "fabmark/endpoint.hpp"

namespace fabmark::coro {
namespace {

template <class T>
std::vector<T> everyones(const PrivateCommunicator& comm, const T& own) {
  std::vector<T> all(comm.size());
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, comm.get());
  return all;
}

// The port is zero if the name does not resolve.
sockaddr_in address_of(const std::string& host, in_port_t port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = port, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (host.empty()) return address;
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0) return {};
  address.sin_addr = reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr;
  freeaddrinfo(found);
  return address;
}

}  // namespace

Doorbell::Doorbell(const PrivateCommunicator& comm, Progress progress)
    : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  const std::vector<std::string> hosts = comm.hosts();
  const std::string& own_host = hosts[comm.rank()];
  const bool is_local = std::ranges::count(hosts, own_host) == comm.size();

  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(is_local ? INADDR_LOOPBACK : INADDR_ANY)}};
  socklen_t length = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (progress != Progress::poll && bind(socket_, generic, length) == 0)
    getsockname(socket_, generic, &length);

  const auto doors = everyones(comm, std::pair(progress, address.sin_port));
  for (int rank = 0; rank < comm.size(); ++rank) {
    peers_.push_back({.progress = rank == comm.rank() ? Progress::poll : doors[rank].first,
                      .host = hosts[rank] == own_host ? "" : hosts[rank],
                      .port = doors[rank].second});
  }
}

Doorbell::~Doorbell() { ::close(socket_); }

bool Doorbell::answer() const {
  // Bounded, so that a flood from outside cannot hold the engine here.
  constexpr int kMostRings = 1024;
  int rings = 0;
  while (rings < kMostRings && recv(socket_, nullptr, 0, 0) >= 0) ++rings;
  return rings > 0;
}

void Doorbell::ring(Peer& peer) const {
  const sockaddr_in& address =
      peer.address ? *peer.address : peer.address.emplace(address_of(peer.host, peer.port));
  if (address.sin_port != 0)
    sendto(socket_, nullptr, 0, 0, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

void sleep_on(int descriptor, Clock::duration limit) {
  const auto nanoseconds = std::chrono::nanoseconds(limit).count();
  const timespec time{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  pollfd watched{descriptor, POLLIN, 0};
  ppoll(&watched, 1, &time, nullptr);
}

}  // namespace fabmark::coro

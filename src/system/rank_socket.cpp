#include "system/rank_socket.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "system/network_state.hpp"

namespace fabmark {

RankSocket::RankSocket(bool loopback_only)
    : descriptor_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  sockaddr_in local{.sin_family = AF_INET, .sin_addr = {htonl(loopback_only ? INADDR_LOOPBACK : INADDR_ANY)}};
  socklen_t length = sizeof local;
  auto* const generic = reinterpret_cast<sockaddr*>(&local);
  if (bind(descriptor_, generic, length) != 0 || getsockname(descriptor_, generic, &length) != 0) return;
  address_.port = local.sin_port;
  // All ranks of a large job send to one rank at once. The kernel limits the size to net.core.rmem_max.
  constexpr int kReceiveBufferBytes = 8 << 20;
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &kReceiveBufferBytes, sizeof kReceiveBufferBytes);
  if (loopback_only) return;
  local_addresses_ = get_host_addresses();
  std::ranges::copy(local_addresses_ | std::views::take(address_.host_addresses.size()),
                    address_.host_addresses.begin());
}

RankSocket::~RankSocket() {
  if (descriptor_ >= 0) close(descriptor_);
}

void RankSocket::send(std::span<const std::byte> data, const Address& destination, bool is_same_host) const {
  if (address_.port == 0 || destination.port == 0) return;
  const auto send_to = [&](in_addr_t host_address) {
    const sockaddr_in remote{.sin_family = AF_INET, .sin_port = destination.port, .sin_addr = {host_address}};
    sendto(descriptor_, data.data(), data.size(), 0, reinterpret_cast<const sockaddr*>(&remote),
           sizeof remote);
  };
  if (is_same_host) {
    send_to(htonl(INADDR_LOOPBACK));
    return;
  }
  // A bridge such as docker0 has the same address on every host.
  for (const in_addr_t host_address : destination.host_addresses) {
    if (host_address != 0 && !std::ranges::contains(local_addresses_, host_address)) send_to(host_address);
  }
}

bool RankSocket::receive(std::span<std::byte> buffer) const {
  constexpr int kMaxDiscardCount = 64;
  for (int count = 0; count < kMaxDiscardCount; ++count) {
    const ssize_t size = recv(descriptor_, buffer.data(), buffer.size(), MSG_TRUNC);
    if (size < 0) break;
    if (size == std::ssize(buffer)) return true;
  }
  return false;
}

}  // namespace fabmark

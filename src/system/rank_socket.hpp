#pragma once

#include <netinet/in.h>

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace fabmark {

// A nonblocking UDP socket with which the ranks of a job reach each other without MPI. If the system refuses
// the socket, nothing is sent or received.
class RankSocket {
 public:
  // Trivially copyable, so that ranks can exchange it.
  struct Address {
    std::array<in_addr_t, 4> host_addresses{};  // unused elements are 0
    in_port_t port = 0;
  };

  explicit RankSocket(bool loopback_only);
  RankSocket(const RankSocket&) = delete;
  RankSocket& operator=(const RankSocket&) = delete;
  ~RankSocket();

  int descriptor() const { return descriptor_; }
  const Address& address() const { return address_; }

  // Sends over loopback if `is_same_host`, and otherwise to each of the destination's addresses.
  void send(std::span<const std::byte> data, const Address& destination, bool is_same_host) const;
  // Receives the next datagram that has exactly the size of `buffer`. Returns false if none is queued.
  bool receive(std::span<std::byte> buffer) const;

 private:
  int descriptor_;
  Address address_;
  std::vector<in_addr_t> local_addresses_;
};

}  // namespace fabmark

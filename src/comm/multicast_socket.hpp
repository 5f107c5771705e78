#pragma once

#include <sys/socket.h>

#include <chrono>
#include <span>
#include <vector>

#include "comm/interfaces.hpp"

namespace fabmark {

// Above the ports that Linux hands out. Teams differ in their group, so one port serves all.
inline constexpr std::uint16_t kMulticastPort = 61474;

enum class DatagramKind : std::uint32_t { greeting, data, repair, question };

struct DatagramHeader {
  std::uint64_t team = 0;  // a random number
  std::uint32_t transfer = 0;
  DatagramKind kind = DatagramKind::greeting;
  std::uint64_t index = 0;
};

struct Datagram {
  DatagramHeader header;
  std::span<const std::byte> payload;
};

class UdpDescriptor {
 public:
  UdpDescriptor();
  UdpDescriptor(const UdpDescriptor&) = delete;
  UdpDescriptor& operator=(const UdpDescriptor&) = delete;
  ~UdpDescriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

// Unreliable datagrams to and from one group on one interface, many to a system call. Throws system_error.
class MulticastSocket {
 public:
  // `to_own_host` hands what is sent to the other members on this host too.
  MulticastSocket(std::uint32_t group, const NetworkInterface& interface, int mtu, bool to_own_host);

  std::size_t largest_payload() const { return datagram_bytes_ - sizeof(DatagramHeader); }
  // How many datagrams can wait to be received.
  std::uint64_t capacity() const;

  // Blocks while the interface's queue is full.
  void send(std::span<const Datagram> datagrams);
  // What has arrived from anyone, without blocking. It is valid until the next call.
  std::span<const Datagram> receive();
  void wait(std::chrono::milliseconds longest) const;
  void discard_arrivals();

 private:
  void bundle(std::span<const Datagram> datagrams);

  UdpDescriptor in_;
  UdpDescriptor out_;
  std::size_t datagram_bytes_;
  bool kernel_segments_ = false;
  std::vector<iovec> pieces_;
  std::vector<mmsghdr> bundles_;
  std::vector<std::byte> inbox_;
  std::vector<Datagram> arrived_;
};

}  // namespace fabmark

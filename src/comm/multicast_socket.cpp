#include "comm/multicast_socket.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <system_error>

namespace fabmark {
namespace {

// UDP_SEGMENT and UDP_GRO, which older C libraries lack. With them a bundle of datagrams crosses the kernel
// as one; on the wire they are apart.
constexpr int kUdpSegment = 103;
constexpr int kUdpCoalesce = 104;
constexpr std::size_t kMostInBundle = 64;
constexpr std::size_t kBundleBytes = 65507;
constexpr std::size_t kBundlesReceived = 16;

constexpr int kIpAndUdpHeaders = 28;
constexpr int kJumboMtu = 9000;
constexpr int kReceiveQueueBytes = 4 << 20;
constexpr int kSendQueueBytes = 512 << 10;

void check_socket_call(long result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), std::string("cannot ") + action);
}

int set_socket_option(const UdpDescriptor& socket, int level, int name, const auto& value) {
  return setsockopt(socket.get(), level, name, &value, sizeof value);
}

std::size_t coalesced_size(const mmsghdr& bundle) {
  const cmsghdr* const note = CMSG_FIRSTHDR(&bundle.msg_hdr);
  if (note == nullptr || note->cmsg_type != kUdpCoalesce) return bundle.msg_len;
  int size = 0;
  std::memcpy(&size, CMSG_DATA(note), sizeof size);
  return size;
}

}  // namespace

UdpDescriptor::UdpDescriptor() : descriptor_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  check_socket_call(descriptor_, "open a UDP socket");
}

UdpDescriptor::~UdpDescriptor() { close(descriptor_); }

MulticastSocket::MulticastSocket(std::uint32_t group, const NetworkInterface& interface, int mtu,
                                 bool to_own_host)
    : datagram_bytes_(std::min(mtu, kJumboMtu) - kIpAndUdpHeaders), inbox_(kBundlesReceived * kBundleBytes) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(kMulticastPort), .sin_addr = {group}};
  const auto* const place = reinterpret_cast<const sockaddr*>(&address);
  const ip_mreq membership{.imr_multiaddr = {group}, .imr_interface = {interface.address}};
  const auto set = [](const UdpDescriptor& socket, int level, int name, const auto& value) {
    check_socket_call(set_socket_option(socket, level, name, value), "set up a multicast socket");
  };

  set(in_, SOL_SOCKET, SO_REUSEADDR, 1);
  set(in_, SOL_SOCKET, SO_RCVBUF, kReceiveQueueBytes);
  set(in_, IPPROTO_IP, IP_MULTICAST_ALL, 0);
  check_socket_call(bind(in_.get(), place, sizeof address), "bind the multicast port");
  check_socket_call(set_socket_option(in_, IPPROTO_IP, IP_ADD_MEMBERSHIP, membership),
                    "join the multicast group");
  set_socket_option(in_, IPPROTO_UDP, kUdpCoalesce, 1);  // since Linux 5.0

  set(out_, SOL_SOCKET, SO_SNDBUF, kSendQueueBytes);
  set(out_, IPPROTO_IP, IP_MULTICAST_TTL, 1);
  set(out_, IPPROTO_IP, IP_MULTICAST_IF, membership.imr_interface);
  set(out_, IPPROTO_IP, IP_MULTICAST_LOOP, static_cast<int>(to_own_host));
  check_socket_call(connect(out_.get(), place, sizeof address), "address the multicast group");
  kernel_segments_ =
      set_socket_option(out_, IPPROTO_UDP, kUdpSegment, static_cast<int>(datagram_bytes_)) == 0;
}

std::uint64_t MulticastSocket::capacity() const {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  getsockopt(in_.get(), SOL_SOCKET, SO_RCVBUF, &bytes, &size);
  // The kernel charges for a datagram's whole allocation.
  return std::max<std::uint64_t>(1, bytes / (2 * datagram_bytes_ + 1024));
}

void MulticastSocket::bundle(std::span<const Datagram> datagrams) {
  const std::size_t most = kernel_segments_ ? std::min(kMostInBundle, kBundleBytes / datagram_bytes_) : 1;
  pieces_.clear();
  pieces_.reserve(2 * datagrams.size());
  bundles_.clear();
  bool has_room = false;
  for (const Datagram& one : datagrams) {
    // NOLINTBEGIN(cppcoreguidelines-pro-type-const-cast): iovec serves for reading too
    iovec& first = pieces_.emplace_back(iovec{const_cast<DatagramHeader*>(&one.header), sizeof one.header});
    pieces_.push_back({const_cast<std::byte*>(one.payload.data()), one.payload.size()});
    // NOLINTEND(cppcoreguidelines-pro-type-const-cast)
    if (!has_room) bundles_.emplace_back().msg_hdr.msg_iov = &first;
    msghdr& open = bundles_.back().msg_hdr;
    open.msg_iovlen += 2;
    // Only a bundle's last datagram may be short.
    has_room = one.payload.size() == largest_payload() && open.msg_iovlen < 2 * most;
  }
}

void MulticastSocket::send(std::span<const Datagram> datagrams) {
  while (!datagrams.empty()) {
    bundle(datagrams);
    const int sent = sendmmsg(out_.get(), bundles_.data(), bundles_.size(), 0);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0 && errno == EIO && kernel_segments_) {  // the adapter computes no checksums
      kernel_segments_ = false;
      set_socket_option(out_, IPPROTO_UDP, kUdpSegment, 0);
      continue;
    }
    check_socket_call(sent, "send to the multicast group");
    for (const mmsghdr& gone : std::span(bundles_).first(sent))
      datagrams = datagrams.subspan(gone.msg_hdr.msg_iovlen / 2);
  }
}

std::span<const Datagram> MulticastSocket::receive() {
  struct Place {
    iovec piece;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> note;
  };
  std::array<Place, kBundlesReceived> places{};
  std::array<mmsghdr, kBundlesReceived> bundles{};
  for (std::size_t i = 0; i < kBundlesReceived; ++i) {
    places[i].piece = {&inbox_[i * kBundleBytes], kBundleBytes};
    bundles[i].msg_hdr = {.msg_iov = &places[i].piece,
                          .msg_iovlen = 1,
                          .msg_control = places[i].note.data(),
                          .msg_controllen = places[i].note.size()};
  }
  arrived_.clear();
  const int count = recvmmsg(in_.get(), bundles.data(), bundles.size(), MSG_DONTWAIT, nullptr);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return {};
  check_socket_call(count, "receive from the multicast group");
  for (const mmsghdr& bundle : std::span(bundles).first(count)) {
    const std::size_t size = coalesced_size(bundle);
    std::span rest(static_cast<const std::byte*>(bundle.msg_hdr.msg_iov->iov_base), bundle.msg_len);
    while (std::min(size, rest.size()) >= sizeof(DatagramHeader)) {
      const auto bytes = rest.first(std::min(size, rest.size()));
      Datagram& one = arrived_.emplace_back(Datagram{.payload = bytes.subspan(sizeof(DatagramHeader))});
      std::memcpy(&one.header, bytes.data(), sizeof one.header);
      rest = rest.subspan(bytes.size());
    }
  }
  return arrived_;
}

void MulticastSocket::wait(std::chrono::milliseconds longest) const {
  pollfd arrival{in_.get(), POLLIN, 0};
  poll(&arrival, 1, static_cast<int>(longest.count()));
}

void MulticastSocket::discard_arrivals() {
  // Someone else may never stop sending.
  for (std::uint64_t left = capacity(); left > 0 && !receive().empty(); --left) {
  }
}

}  // namespace fabmark

// Tampers with the datagrams that a rank receives, as DATAGRAM_FAULT says:
//   noise    one in ten is lost, and garbage or another's datagram comes in its place
//   corrupt  a byte of each payload is wrong
//   late     the first datagram of a message is held up for 20 ms
//   cut      nothing arrives after the greetings
//   count    nothing is changed; the first datagram of each broadcast prints a line
#include <dlfcn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string_view>

#include "comm/multicast_socket.hpp"

namespace {

using fabmark::DatagramHeader;
using fabmark::DatagramKind;

void turn_into_noise(DatagramHeader& header, unsigned& length, std::uint64_t choice) {
  switch (choice % 5) {
    case 0:
      ++header.team;
      break;
    case 1:
      --header.transfer;
      break;
    case 2:
      header.team = header.index = choice;
      break;
    case 3:
      length = sizeof header;
      break;
    default:
      length = choice % sizeof header;
  }
}

void tamper(std::string_view fault, unsigned char* bytes, unsigned& length) {
  static std::mt19937_64 random(1);
  DatagramHeader header;
  if (length <= sizeof header) return;
  std::memcpy(&header, bytes, sizeof header);
  if (fault == "corrupt") bytes[sizeof header] ^= header.kind == DatagramKind::data ? 1 : 0;
  const bool is_first = header.kind == DatagramKind::data && header.index == 0;
  if (fault == "late" && is_first) usleep(20'000);
  if (fault == "count" && is_first) std::fputs("a broadcast arrives\n", stderr);
  if (fault == "cut" && header.kind != DatagramKind::greeting) length = 0;
  if (fault == "noise" && random() % 10 == 0) {
    bytes[sizeof header] ^= 1;
    turn_into_noise(header, length, random());
    std::memcpy(bytes, &header, sizeof header);
  }
}

}  // namespace

// Without coalescing, each datagram comes alone.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" int setsockopt(int socket, int level, int name, const void* value, socklen_t size) noexcept {
  constexpr int kUdp = 17;
  static const auto real = reinterpret_cast<decltype(&setsockopt)>(dlsym(RTLD_NEXT, "setsockopt"));
  return level == kUdp ? -1 : real(socket, level, name, value, size);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" int recvmmsg(int socket, mmsghdr* messages, unsigned most, int flags, timespec* timeout) {
  static const auto real = reinterpret_cast<decltype(&recvmmsg)>(dlsym(RTLD_NEXT, "recvmmsg"));
  static const std::string_view fault = std::getenv("DATAGRAM_FAULT");
  const int count = real(socket, messages, most, flags, timeout);
  for (int i = 0; i < count; ++i)
    tamper(fault, static_cast<unsigned char*>(messages[i].msg_hdr.msg_iov->iov_base), messages[i].msg_len);
  return count;
}

#include "fabmark/message.hpp"

#include <array>

namespace fabmark::coro {

void Outcome::raise() const {
  constexpr std::array kCauses{"no error",
                               "cancelled",
                               "timed out",
                               "the message is longer than the receive buffer",
                               "there is no memory for the message",
                               "the endpoint is closed",
                               "there is no such rank or tag",
                               "the transport failed: "};
  const std::string peer = envelope.peer == kAnySource ? "any rank" : "rank " + std::to_string(envelope.peer);
  throw Error(failure, kCauses.at(static_cast<std::size_t>(failure)) +
                           std::string(failure == Failure::transport ? detail : "") + " (" + peer + ", tag " +
                           std::to_string(envelope.tag) + ")");
}

}  // namespace fabmark::coro

#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

// What the transports and their users have in common.
namespace fabmark::coro {

inline constexpr int kAnySource = -1;
// Only for the engine's own use.
inline constexpr int kAnyTag = -1;

// How an endpoint waits: always spinning, sleeping at once, or spinning briefly and then sleeping.
enum class Progress { adaptive, poll, event };

// For a send, `peer` is the destination.
struct Envelope {
  int peer = 0;
  int tag = 0;
  std::size_t bytes = 0;

  bool operator==(const Envelope&) const = default;
};

enum class Failure { none, cancelled, timed_out, too_long, no_memory, closed, bad_request, transport };

class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message) : std::runtime_error(message), failure_(failure) {}
  Failure failure() const { return failure_; }

 private:
  Failure failure_;
};

// How an operation ended.
struct Outcome {
  Envelope envelope;
  Failure failure = Failure::none;
  bool was_called_off = false;    // so the transport must look whether that came in time
  const char* detail = "";        // the transport's own words, which stay valid
  void* bounce_buffer = nullptr;  // the transport's, while a receive uses one

  [[noreturn]] void raise() const;
};

}  // namespace fabmark::coro

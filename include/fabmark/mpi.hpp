#pragma once

#include <climits>

#include "fabmark/detail/bounce_buffers.hpp"
#include "fabmark/endpoint.hpp"

namespace fabmark::coro {

#ifdef OPEN_MPI
inline constexpr bool kIsOpenMpi = true;
#else
inline constexpr bool kIsOpenMpi = false;
#endif

// The calls that an Endpoint needs of a transport, over MPI.
class MpiTransport {
 public:
  using Request = MPI_Request;
  struct Arrival {
    Envelope envelope;
    MPI_Message message;
  };

  MpiTransport(const PrivateCommunicator& comm, Progress progress);
  void close();

  // Whether a test gives the CPU away by itself where ranks outnumber CPUs.
  static constexpr bool kYieldsWhenCrowded = kIsOpenMpi;

  int largest_tag() const { return largest_tag_; }
  static Request no_request() { return MPI_REQUEST_NULL; }
  // Whether a receive into this buffer is safe from a longer message. If not, its size must be probed first.
  bool can_post(const void* address, std::size_t capacity) const {
    return !uses_bounce_buffers() || bounce_buffers_.supports(address, capacity);
  }

  // Each of these returns true if the operation has ended, and has then filled in `outcome`.
  bool send(const void* from, std::size_t bytes, int to, int tag, Request& request, Outcome& outcome) {
    const Run run(bytes);
    // A bell between a long message's announcement and its data can move the data's place in the kernel's
    // pages to where AMD's Zen 3 copies seven times slower.
    if (bytes >= kLongMessage) doorbell_.wake(to, false);
    const int code = MPI_Isend(from, run.count, run.type, to, tag, comm_, &request);
    if (code != MPI_SUCCESS) return fail(code, outcome);
    doorbell_.wake(to, false);
    return false;
  }

  // Requires `can_post(into, bytes)`.
  bool receive(void* into, std::size_t bytes, int from, int tag, Request& request, Outcome& outcome) {
    const int source = from == kAnySource ? MPI_ANY_SOURCE : from;
    return post(into, bytes, uses_bounce_buffers(), outcome,
                [&](void* address, int count, MPI_Datatype type) {
                  return MPI_Irecv(address, count, type, source, tag, comm_, &request);
                });
  }

  bool receive(void* into, std::size_t bytes, Arrival& arrival, Request& request, Outcome& outcome);

  bool test(Request& request, bool is_send, Outcome& outcome) {
    int done = 0;
    MPI_Status status;
    const OwnCall own;
    const int code = MPI_Test(&request, &done, is_send ? MPI_STATUS_IGNORE : &status);
    if (code != MPI_SUCCESS) return fail(code, outcome);
    if (done != 0 && !is_send) read(status, outcome);
    return done != 0;
  }

  // Calls `ended(index, fill)` for those that have ended; `fill(is_send, outcome)` says how.
  void test_some(std::span<Request> requests, auto&& ended) {
    const int count = find_ended(requests);
    for (int i = 0; i < count; ++i) {
      ended(indices_[i], [&](bool is_send, Outcome& outcome) {
        // MPI may leave the field alone if all went well, and MPICH 5 can report a truncation nowhere else.
        if (const int code = std::exchange(statuses_[i].MPI_ERROR, MPI_SUCCESS); code != MPI_SUCCESS)
          fail(code, outcome);
        else if (!is_send)
          read(statuses_[i], outcome);
      });
    }
  }

  // Takes a message that no receive was posted for out of matching.
  std::optional<Arrival> probe(int from, int tag);
  static void cancel(Request& request, Outcome& outcome) {
    outcome.was_called_off = true;
    MPI_Cancel(&request);
  }

  int descriptor() const { return doorbell_.descriptor(); }
  // False if there is work, and the caller must not sleep.
  bool prepare_to_sleep() const { return !doorbell_.answer(); }
  bool was_woken() const { return doorbell_.answer(); }
  void keep_awake(int peer) { doorbell_.wake(peer, true); }

  // MPICH raises a request's errors on the world communicator. While one of these lives, they are returned.
  struct OwnCall {
    static inline thread_local bool active = false;
    OwnCall() { active = true; }
    ~OwnCall() { active = false; }
  };

 private:
  // A number of bytes as a count and a type. MPI keeps the type for as long as a request needs it.
  struct Run {
    explicit Run(std::size_t bytes)
        : count(bytes > INT_MAX ? 1 : static_cast<int>(bytes)),
          type(bytes > INT_MAX ? long_run_type(bytes, MPI_BYTE) : MPI_BYTE) {}
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() {
      if (type != MPI_BYTE) MPI_Type_free(&type);
    }
    int count;
    MPI_Datatype type;
  };

  using BounceBuffer = detail::BounceBuffers::Buffer;
  static constexpr std::size_t kLongMessage = 16 << 10;

  bool uses_bounce_buffers() const { return kIsOpenMpi && bounce_buffers_.is_needed(); }

  bool post(void* into, std::size_t bytes, bool use_bounce_buffer, Outcome& outcome, auto&& call) {
    int code = MPI_SUCCESS;
    if (use_bounce_buffer) {
      BounceBuffer* const buffer = bounce_buffers_.acquire();
      buffer->destination = into;
      outcome.bounce_buffer = buffer;
      code = call(buffer->storage.data(), detail::BounceBuffers::kElementCount, bounce_buffers_.datatype());
    } else if (bytes == 0) {
      code = call(&nowhere_, 1, MPI_BYTE);  // Intel MPI reports no truncation into an empty buffer
    } else {
      const Run run(bytes);
      code = call(into, run.count, run.type);
    }
    return code != MPI_SUCCESS && fail(code, outcome);
  }

  // Copies the first `bytes` of the receive's bounce buffer, if it has one, to the destination.
  void release_bounce_buffer(Outcome& outcome, std::size_t bytes);
  bool fail(int code, Outcome& outcome);
  void read(const MPI_Status& status, Outcome& outcome);
  int find_ended(std::span<Request> requests);

  MPI_Comm comm_;
  int largest_tag_;
  Doorbell doorbell_;
  detail::BounceBuffers bounce_buffers_;
  std::byte nowhere_{};
  std::vector<int> indices_;
  std::vector<MPI_Status> statuses_;
};

using MpiEndpoint = Endpoint<MpiTransport>;

}  // namespace fabmark::coro

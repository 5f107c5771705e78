#include "fabmark/mpi.hpp"

#include <cstring>
#include <mutex>
#include <set>

namespace fabmark::coro {
namespace {

// Stands in for the world's error handler while any endpoint is open, and passes on what is not ours.
class WorldErrors {
 public:
  static void hold() {
    const std::scoped_lock lock(mutex_);
    if (holders_++ > 0) return;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &theirs_);
    MPI_Comm_create_errhandler(handle, &ours_);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, ours_);
  }

  static void release() {
    const std::scoped_lock lock(mutex_);
    if (--holders_ > 0) return;
    MPI_Errhandler current = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &current);
    if (current == ours_) MPI_Comm_set_errhandler(MPI_COMM_WORLD, theirs_);
    // `theirs_` is kept for communicators that inherited ours.
    MPI_Errhandler_free(&current);
    MPI_Errhandler_free(&ours_);
  }

 private:
  // NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
  static void handle(MPI_Comm* comm, int* code, ...) {
    if (MpiTransport::OwnCall::active) return;
    MPI_Errhandler current = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(*comm, &current);
    MPI_Comm_set_errhandler(*comm, theirs_);
    MPI_Comm_call_errhandler(*comm, *code);
    MPI_Comm_set_errhandler(*comm, current);
    MPI_Errhandler_free(&current);
  }

  static inline std::mutex mutex_;
  static inline int holders_ = 0;
  static inline MPI_Errhandler theirs_ = MPI_ERRHANDLER_NULL;
  static inline MPI_Errhandler ours_ = MPI_ERRHANDLER_NULL;
};

int largest_mpi_tag() {
  int* largest = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest), &found);
  return *largest;
}

Envelope envelope_in(const MPI_Status& status) {
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  MPI_Count bytes = count;
  if (count == MPI_UNDEFINED) MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  return {status.MPI_SOURCE, status.MPI_TAG, static_cast<std::size_t>(bytes)};
}

}  // namespace

MpiTransport::MpiTransport(const PrivateCommunicator& comm, Progress progress)
    : comm_(comm.get()), largest_tag_(largest_mpi_tag()), doorbell_(comm, progress) {
  WorldErrors::hold();
}

void MpiTransport::close() {
  bounce_buffers_.close();
  WorldErrors::release();
}

void MpiTransport::release_bounce_buffer(Outcome& outcome, std::size_t bytes) {
  auto* const buffer = static_cast<BounceBuffer*>(std::exchange(outcome.bounce_buffer, nullptr));
  if (buffer == nullptr) return;
  if (bytes > 0) std::memcpy(buffer->destination, buffer->storage.data(), bytes);
  bounce_buffers_.release(buffer);
}

bool MpiTransport::receive(void* into, std::size_t bytes, Arrival& arrival, Request& request,
                           Outcome& outcome) {
  const OwnCall own;
  const bool fits = arrival.envelope.bytes <= bytes;
  // A message that does not fit is discarded.
  if (!fits) outcome.envelope.bytes = 0;
  return post(into, fits ? arrival.envelope.bytes : 0, !fits && uses_bounce_buffers(), outcome,
              [&](void* address, int count, MPI_Datatype type) {
                return MPI_Imrecv(address, count, type, &arrival.message, &request);
              });
}

std::optional<MpiTransport::Arrival> MpiTransport::probe(int from, int tag) {
  int found = 0;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  MPI_Improbe(from == kAnySource ? MPI_ANY_SOURCE : from, tag == kAnyTag ? MPI_ANY_TAG : tag, comm_, &found,
              &message, &status);
  return found != 0 ? std::optional(Arrival{envelope_in(status), message}) : std::nullopt;
}

bool MpiTransport::fail(int code, Outcome& outcome) {
  static thread_local std::set<std::string> texts;
  release_bounce_buffer(outcome, 0);
  int kind = 0;
  MPI_Error_class(code, &kind);
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(kind, text.data(), &length);
  outcome.failure = kind == MPI_ERR_TRUNCATE ? Failure::too_long : Failure::transport;
  outcome.detail = texts.insert(text.substr(0, length)).first->c_str();
  return true;
}

void MpiTransport::read(const MPI_Status& status, Outcome& outcome) {
  int cancelled = 0;
  if (outcome.was_called_off) MPI_Test_cancelled(&status, &cancelled);
  if (cancelled != 0) {
    outcome.failure = Failure::cancelled;
    release_bounce_buffer(outcome, 0);
    return;
  }
  const Envelope arrived = envelope_in(status);
  const bool fits = arrived.bytes <= outcome.envelope.bytes;
  if (!fits) outcome.failure = Failure::too_long;
  release_bounce_buffer(outcome, fits ? arrived.bytes : 0);
  outcome.envelope = arrived;
  doorbell_.heard_from(status.MPI_SOURCE);
}

int MpiTransport::find_ended(std::span<Request> requests) {
  if (requests.empty()) return 0;
  indices_.resize(requests.size());
  statuses_.resize(requests.size());
  int count = 0;
  const OwnCall own;
  MPI_Testsome(static_cast<int>(requests.size()), requests.data(), &count, indices_.data(), statuses_.data());
  return count == MPI_UNDEFINED ? 0 : count;
}

}  // namespace fabmark::coro

#pragma once

// A part of endpoint.hpp, which includes it.
// Closing an endpoint. It starts with a nonblocking sum of the ranks whose endpoint is being destroyed by an
// exception. Those ranks must reach their handlers without waiting for any other, so unless the sum is 0, the
// collective part is deferred to MPI_Finalize.
namespace fabmark::coro {

template <class Transport>
Endpoint<Transport>::~Endpoint() {
  if (closed_ || std::uncaught_exceptions() <= initial_exception_count_) {
    close();
    return;
  }
  begin_close(true);
  while (first_ != nullptr) abandon(*first_);
  defer_close();
  while (resume_ready()) {
  }
}

template <class Transport>
void Endpoint<Transport>::close() {
  if (closed_) return;
  begin_close(false);
  wait_for_unwinding_count();
  // The buffer of an unfinished send must be released before this call returns.
  if (resources_->unwinding_rank_count > 0 && first_ == nullptr)
    defer_close();
  else
    finish_close();
  while (resume_ready()) {
  }
}

template <class Transport>
void Endpoint<Transport>::begin_close(bool is_unwinding) {
  closed_ = true;
  for (Operation* next = first_; next != nullptr;)
    cancel(*std::exchange(next, next->later_), Failure::closed);
  resources_->unwinding_rank_count = is_unwinding ? 1 : 0;
  MPI_Iallreduce(MPI_IN_PLACE, &resources_->unwinding_rank_count, 1, MPI_INT, MPI_SUM, comm_.get(),
                 &resources_->unwinding_count_request);
}

template <class Transport>
void Endpoint<Transport>::drain_messages() {
  for (Operation* next = first_; next != nullptr;) test(*std::exchange(next, next->later_));
  transport_.test_some({}, [](auto&&...) {});
  keep_unmatched(kAnySource);
  std::this_thread::yield();
}

template <class Transport>
void Endpoint<Transport>::wait_for_unwinding_count() {
  for (int done = 0; done == 0; MPI_Test(&resources_->unwinding_count_request, &done, MPI_STATUS_IGNORE))
    drain_messages();
}

template <class Transport>
void Endpoint<Transport>::defer_close() {
  detail::run_at_finalize([resources = resources_, message_balance = sent_less_received_] {
    Endpoint endpoint(resources, Progress::poll, false);
    endpoint.closed_ = true;
    endpoint.sent_less_received_ = message_balance;
    endpoint.wait_for_unwinding_count();
    endpoint.finish_close();
  });
}

template <class Transport>
void Endpoint<Transport>::finish_close() {
  const auto drain = [&] { drain_messages(); };
  while (comm_.sum(first_ != nullptr ? 1 : 0, drain) != 0) {
  }
  // A send can end before its message has arrived.
  while (comm_.sum(sent_less_received_, drain) > 0) {
  }
  kept_.clear();
  transport_.close();
  comm_.free();
}

}  // namespace fabmark::coro

#pragma once

// A part of endpoint.hpp, which includes it.
// Messages that no posted receive matches: those that are probed for, and those that the endpoint keeps.
namespace fabmark::coro {

template <class Transport>
bool Endpoint<Transport>::accepts(const Operation& operation, const Envelope& envelope) {
  const Envelope& wanted = operation.outcome_.envelope;
  return wanted.tag == envelope.tag && (wanted.peer == kAnySource || wanted.peer == envelope.peer);
}

template <class Transport>
void Endpoint<Transport>::count_probing(const Operation& operation, int change) {
  probing_ += change;
  probing_like(operation) += change;
}

// Null, with the reason noted, if there is no room. The message is then received into nothing.
template <class Transport>
void* Endpoint<Transport>::room_for(Operation& operation, std::size_t bytes) {
  if (operation.state_ == State::probing) count_probing(operation, -1);
  operation.state_ = State::receiving;
  operation.is_matched_ = true;
  if (operation.make_room_ == nullptr) return operation.into_;
  try {
    void* const room = operation.make_room_(operation.into_, bytes);
    operation.into_ = room;
    operation.outcome_.envelope.bytes = bytes;
    return room;
  } catch (const std::exception&) {
    operation.reason_ = Failure::no_memory;
    return nullptr;
  }
}

// Whether a message came that fits `operation`. It goes to the earliest receive that it fits.
template <class Transport>
bool Endpoint<Transport>::probe_for(const Operation& operation) {
  auto arrival = transport_.probe(operation.outcome_.envelope.peer, operation.outcome_.envelope.tag);
  if (!arrival) return false;
  Operation* taker = first_;
  while (taker->state_ != State::probing || !accepts(*taker, arrival->envelope)) taker = taker->later_;
  void* const room = room_for(*taker, arrival->envelope.bytes);
  if (transport_.receive(room, taker->outcome_.envelope.bytes, *arrival, taker->request_, taker->outcome_))
    end(*taker);
  if (taker->slot_ != Operation::kNotParked) parked_requests_[taker->slot_] = taker->request_;
  worked_ = true;
  return true;
}

// Matches a stream's next messages while this one is under way. Each would otherwise cost a round trip.
template <class Transport>
void Endpoint<Transport>::probe_behind(const Operation& operation) {
  for (const Operation* next = operation.later_; next != nullptr && probing_like(operation) > 0;
       next = next->later_) {
    if (next->state_ == State::probing && accepts(*next, operation.outcome_.envelope) && !probe_for(*next))
      return;
  }
}

template <class Transport>
void Endpoint<Transport>::probe_for_all() {
  tests_in_vain_ = 0;
  const Operation* in_vain = nullptr;
  for (Operation* next = first_; next != nullptr && probing_ > 0;) {
    const Operation& one = *std::exchange(next, next->later_);
    if (one.state_ != State::probing || (in_vain != nullptr && accepts(*in_vain, one.outcome_.envelope)))
      continue;
    if (!probe_for(one)) in_vain = &one;
  }
}

// Only the transport knows how to read and write device memory.
template <class Transport>
void Endpoint<Transport>::copy(const void* from, void* into, std::size_t bytes) {
  std::array requests{Transport::no_request(), Transport::no_request()};
  Outcome received{{.bytes = bytes}};
  Outcome sent;
  const bool is_sent = transport_.send(from, bytes, rank(), local_copy_tag(), requests[1], sent);
  if (sent.failure != Failure::none) sent.raise();
  // A probed message can be received into any memory.
  auto arrival = transport_.probe(rank(), local_copy_tag());
  while (!arrival) arrival = transport_.probe(rank(), local_copy_tag());
  finish_now(transport_.receive(into, bytes, *arrival, requests[0], received), requests[0], false, received);
  finish_now(is_sent, requests[1], true, sent);
}

template <class Transport>
bool Endpoint<Transport>::receive_kept(Operation& operation) {
  const auto kept = std::find_if(kept_.begin(), kept_.end(),
                                 [&](const Kept& one) { return accepts(operation, one.envelope); });
  if (kept == kept_.end()) return false;
  const std::size_t bytes = kept->envelope.bytes;
  void* const room = room_for(operation, bytes);
  if (bytes > operation.outcome_.envelope.bytes) {
    operation.outcome_.failure = Failure::too_long;
  } else {
    copy(kept->bytes.data(), room, bytes);
    operation.outcome_.envelope = kept->envelope;
  }
  kept_.erase(kept);
  ++sent_less_received_;  // it was counted when it was taken in
  end(operation);
  return true;
}

template <class Transport>
void Endpoint<Transport>::take_back(Operation& operation) {
  abandon(operation);
  if (operation.outcome_.failure != Failure::none || closed_) return;
  operation.outcome_.failure = Failure::cancelled;
  const Envelope envelope = operation.outcome_.envelope;
  kept_.push_front({envelope, std::vector<std::byte>(envelope.bytes)});
  copy(operation.into_, kept_.front().bytes.data(), envelope.bytes);
  for (Operation* next = first_; next != nullptr;) {
    Operation& one = *std::exchange(next, next->later_);
    const bool is_posted = one.state_ == State::receiving && !one.is_matched_ && one.reason_ == Failure::none;
    if (!(is_posted || one.state_ == State::probing) || !accepts(one, envelope)) continue;
    if (is_posted) {
      transport_.cancel(one.request_, one.outcome_);
      finish_now(false, one.request_, false, one.outcome_);
      if (one.outcome_.failure != Failure::cancelled) {
        end(one);
        continue;
      }
      one.outcome_.failure = Failure::none;
    }
    receive_kept(one);
    return;
  }
}

template <class Transport>
void Endpoint<Transport>::keep_unmatched(int from) {
  while (auto arrival = transport_.probe(from, kAnyTag)) {
    Kept kept{arrival->envelope, std::vector<std::byte>(arrival->envelope.bytes)};
    typename Transport::Request request = Transport::no_request();
    Outcome outcome{arrival->envelope};
    finish_now(transport_.receive(kept.bytes.data(), kept.bytes.size(), *arrival, request, outcome), request,
               false, outcome);
    --sent_less_received_;
    if (kept.envelope.tag != release_tag() && !closed_) kept_.push_back(std::move(kept));
  }
  for (Operation* operation = first_; operation != nullptr && !kept_.empty();) {
    Operation& one = *std::exchange(operation, operation->later_);
    if (one.state_ == State::probing) receive_kept(one);
  }
}

template <class Transport>
void Endpoint<Transport>::serve_releases() {
  auto arrival = transport_.probe(kAnySource, release_tag());
  if (!arrival) return;
  typename Transport::Request request = Transport::no_request();
  Outcome outcome;
  finish_now(transport_.receive(nullptr, 0, *arrival, request, outcome), request, false, outcome);
  --sent_less_received_;
  keep_unmatched(arrival->envelope.peer);
}

template <class Transport>
void Endpoint<Transport>::finish_now(bool has_ended, Transport::Request& request, bool is_send,
                                     Outcome& outcome) {
  while (!has_ended && !transport_.test(request, is_send, outcome)) std::this_thread::yield();
}

}  // namespace fabmark::coro

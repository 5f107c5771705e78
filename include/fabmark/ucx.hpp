#pragma once

#include <ucp/api/ucp.h>

#include <climits>

#include "fabmark/endpoint.hpp"

namespace fabmark::coro {

// The same calls as MpiTransport, over UCX's tag API. UCX is loaded at run time, and MPI carries its
// addresses.
class UcxTransport {
 public:
  using Request = void*;
  struct Arrival {
    Envelope envelope;
    ucp_tag_message_h message;
  };

  // Why UCX cannot be loaded; empty if it can.
  static std::string why_unavailable();
  static std::string version();
  static bool takes_cuda_memory();

  // Collective. Throws Error on every rank if it fails on any.
  UcxTransport(const PrivateCommunicator& comm, Progress progress);
  void close();

  static constexpr bool kYieldsWhenCrowded = false;
  static int largest_tag() { return INT_MAX; }
  static Request no_request() { return nullptr; }
  static bool can_post(const void* /*address*/, std::size_t /*capacity*/) { return true; }

  bool send(const void* from, std::size_t bytes, int to, int tag, Request& request, Outcome& outcome) {
    if (peers_[to] == nullptr && !connect(to, outcome)) return true;
    return begin(calls_.tag_send_nbx(peers_[to], from, bytes, full_tag(comm_.rank(), tag), &kPlain), request,
                 outcome);
  }

  bool receive(void* into, std::size_t bytes, int from, int tag, Request& request, Outcome& outcome) {
    return begin(
        calls_.tag_recv_nbx(worker_, into, bytes, full_tag(from, tag), mask_for(from, tag), &kAlwaysRequest),
        request, outcome);
  }

  bool receive(void* into, std::size_t bytes, Arrival& arrival, Request& request, Outcome& outcome) {
    return begin(calls_.tag_msg_recv_nbx(worker_, into, bytes, arrival.message, &kAlwaysRequest), request,
                 outcome);
  }

  bool test(Request& request, bool is_send, Outcome& outcome) {
    if (!has_ended(request) && (progress(), !has_ended(request))) return false;
    finish(request, is_send, outcome);
    return true;
  }

  void test_some(std::span<Request> requests, auto&& ended) {
    progress();
    for (std::size_t i = 0; i < requests.size(); ++i) {
      if (requests[i] != nullptr && has_ended(requests[i]))
        ended(i, [&](bool is_send, Outcome& outcome) { finish(requests[i], is_send, outcome); });
    }
  }

  std::optional<Arrival> probe(int from, int tag);
  void cancel(Request& request, Outcome& /*outcome*/) { calls_.request_cancel(worker_, request); }
  bool has_ended(Request request) const { return calls_.request_check_status(request) != UCS_INPROGRESS; }
  void progress() { calls_.worker_progress(worker_); }

  int descriptor() const { return descriptor_; }
  bool prepare_to_sleep() { return calls_.worker_arm(worker_) == UCS_OK; }
  bool was_woken() const;
  void keep_awake(int /*peer*/) {}

  // The few that every message uses.
  struct Calls {
    decltype(&ucp_tag_send_nbx) tag_send_nbx;
    decltype(&ucp_tag_recv_nbx) tag_recv_nbx;
    decltype(&ucp_tag_msg_recv_nbx) tag_msg_recv_nbx;
    decltype(&ucp_tag_recv_request_test) tag_recv_request_test;
    decltype(&ucp_request_check_status) request_check_status;
    decltype(&ucp_request_cancel) request_cancel;
    decltype(&ucp_request_free) request_free;
    decltype(&ucp_worker_progress) worker_progress;
    decltype(&ucp_worker_arm) worker_arm;
  };

 private:
  static constexpr ucp_request_param_t kPlain{};
  // Some versions do not say what arrived when a receive ends at once.
  static constexpr ucp_request_param_t kAlwaysRequest{.op_attr_mask = UCP_OP_ATTR_FLAG_NO_IMM_CMPL};

  static ucp_tag_t full_tag(int source, int tag) {
    return ucp_tag_t{static_cast<std::uint32_t>(source)} << 32 | static_cast<std::uint32_t>(tag);
  }
  static ucp_tag_t mask_for(int from, int tag) {
    return full_tag(from == kAnySource ? 0 : -1, tag == kAnyTag ? 0 : -1);
  }
  static Envelope envelope_of(const ucp_tag_recv_info_t& info) {
    return {static_cast<int>(info.sender_tag >> 32), static_cast<int>(info.sender_tag & INT_MAX),
            info.length};
  }

  static bool begin(ucs_status_ptr_t started, Request& request, Outcome& outcome) {
    request = UCS_PTR_IS_PTR(started) ? started : nullptr;
    if (UCS_PTR_IS_ERR(started)) fail(UCS_PTR_STATUS(started), outcome);
    return request == nullptr;
  }

  void finish(Request request, bool is_send, Outcome& outcome) const {
    ucp_tag_recv_info_t info;
    const ucs_status_t status =
        is_send ? calls_.request_check_status(request) : calls_.tag_recv_request_test(request, &info);
    if (status != UCS_OK)
      fail(status, outcome);
    else if (!is_send)
      outcome.envelope = envelope_of(info);
    calls_.request_free(request);
  }

  static void fail(ucs_status_t status, Outcome& outcome);
  ucs_status_t open(Progress progress);
  ucs_status_t read_address(std::uint32_t flags, std::vector<std::byte>& into) const;
  void release();
  bool connect(int peer, Outcome& outcome);

  const PrivateCommunicator& comm_;
  Calls calls_{};
  ucp_context_h context_ = nullptr;
  ucp_worker_h worker_ = nullptr;
  int descriptor_ = -1;
  std::vector<std::vector<std::byte>> addresses_;
  std::vector<ucp_ep_h> peers_;  // connected at the first send
};

using UcxEndpoint = Endpoint<UcxTransport>;

}  // namespace fabmark::coro

#include "fabmark/ucx.hpp"

#include <dlfcn.h>
#include <poll.h>

namespace fabmark::coro {
namespace {

void* ucx_library() {
  static void* const library = dlopen("libucp.so.0", RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
  return library;
}

#define FABMARK_UCX(name) (reinterpret_cast<decltype(&(name))>(dlsym(ucx_library(), #name)))

}  // namespace

std::string UcxTransport::why_unavailable() {
  if (ucx_library() == nullptr) return "UCX's libucp.so.0 cannot be loaded";
  std::array<unsigned, 3> found{};
  FABMARK_UCX(ucp_get_version)(found.data(), &found[1], &found[2]);
  return found < std::array{1U, 13U, 0U} ? "UCX " + version() + " is older than 1.13" : "";
}

std::string UcxTransport::version() { return FABMARK_UCX(ucp_get_version_string)(); }

bool UcxTransport::takes_cuda_memory() {
  const ucp_params_t wanted{.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_TAG};
  ucp_context_h context = nullptr;
  if (FABMARK_UCX(ucp_init_version)(UCP_API_MAJOR, UCP_API_MINOR, &wanted, nullptr, &context) != UCS_OK)
    return false;
  ucp_context_attr_t answer{.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
  FABMARK_UCX(ucp_context_query)(context, &answer);
  FABMARK_UCX(ucp_cleanup)(context);
  return (answer.memory_types & UCS_BIT(UCS_MEMORY_TYPE_CUDA)) != 0;
}

UcxTransport::UcxTransport(const PrivateCommunicator& comm, Progress progress)
    : comm_(comm), peers_(comm.size()) {
  std::string reason = why_unavailable();
  // UCX would reach a container or a namespace with another host name through shared memory, and can then
  // hang.
  std::array<std::vector<std::byte>, 2> own;  // for ranks on this host, and for the others
  if (reason.empty()) {
    ucs_status_t status = open(progress);
    if (status == UCS_OK) status = read_address(0, own[0]);
    if (status == UCS_OK && read_address(UCP_WORKER_ADDRESS_FLAG_NET_ONLY, own[1]) != UCS_OK) own[1] = own[0];
    if (status != UCS_OK) reason = FABMARK_UCX(ucs_status_string)(status);
  }
  addresses_ = comm.gather_all(own[0]);
  const std::vector<std::string> hosts = comm.hosts();
  auto over_network = comm.gather_all(own[1]);
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (hosts[rank] != hosts[comm.rank()]) addresses_[rank] = std::move(over_network[rank]);
  }
  if (std::ranges::none_of(addresses_, [](const auto& one) { return one.empty(); })) return;
  release();
  throw Error(Failure::transport,
              "UCX did not start" + (reason.empty() ? " on another rank" : ": " + reason));
}

ucs_status_t UcxTransport::open(Progress progress) {
  calls_ = {FABMARK_UCX(ucp_tag_send_nbx),
            FABMARK_UCX(ucp_tag_recv_nbx),
            FABMARK_UCX(ucp_tag_msg_recv_nbx),
            FABMARK_UCX(ucp_tag_recv_request_test),
            FABMARK_UCX(ucp_request_check_status),
            FABMARK_UCX(ucp_request_cancel),
            FABMARK_UCX(ucp_request_free),
            FABMARK_UCX(ucp_worker_progress),
            FABMARK_UCX(ucp_worker_arm)};
  const bool sleeps = progress != Progress::poll;
  const ucp_params_t context{.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_TAG_SENDER_MASK,
                             .features = UCP_FEATURE_TAG | (sleeps ? std::uint64_t{UCP_FEATURE_WAKEUP} : 0),
                             .tag_sender_mask = full_tag(-1, 0)};
  const ucp_worker_params_t worker{.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                   .thread_mode = UCS_THREAD_MODE_SERIALIZED};
  ucs_status_t status =
      FABMARK_UCX(ucp_init_version)(UCP_API_MAJOR, UCP_API_MINOR, &context, nullptr, &context_);
  if (status == UCS_OK) status = FABMARK_UCX(ucp_worker_create)(context_, &worker, &worker_);
  if (status == UCS_OK && sleeps) status = FABMARK_UCX(ucp_worker_get_efd)(worker_, &descriptor_);
  return status;
}

ucs_status_t UcxTransport::read_address(std::uint32_t flags, std::vector<std::byte>& into) const {
  ucp_worker_attr_t answer{.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS | UCP_WORKER_ATTR_FIELD_ADDRESS_FLAGS,
                           .address_flags = flags};
  const ucs_status_t status = FABMARK_UCX(ucp_worker_query)(worker_, &answer);
  if (status != UCS_OK) return status;
  const auto* const bytes = reinterpret_cast<const std::byte*>(answer.address);
  into.assign(bytes, bytes + answer.address_length);
  FABMARK_UCX(ucp_worker_release_address)(worker_, answer.address);
  return UCS_OK;
}

bool UcxTransport::connect(int peer, Outcome& outcome) {
  // Asking UCX to report a peer's death would rule out shared memory; the launcher ends the job instead.
  const ucp_ep_params_t parameters{
      .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
      .address = reinterpret_cast<const ucp_address_t*>(addresses_[peer].data())};
  const ucs_status_t status = FABMARK_UCX(ucp_ep_create)(worker_, &parameters, &peers_[peer]);
  if (status != UCS_OK) fail(status, outcome);
  return status == UCS_OK;
}

void UcxTransport::close() {
  const auto wait = [&](ucs_status_ptr_t started) {
    Request request = nullptr;
    Outcome ignored;
    if (begin(started, request, ignored)) return;
    while (!test(request, true, ignored)) std::this_thread::yield();
  };
  // No rank goes on while another still needs its answers.
  const auto meet = [&] {
    comm_.sum(0, [&] {
      progress();
      std::this_thread::yield();
    });
  };
  wait(FABMARK_UCX(ucp_worker_flush_nbx)(worker_, &kPlain));
  meet();
  for (ucp_ep_h peer : peers_) {
    if (peer != nullptr) wait(FABMARK_UCX(ucp_ep_close_nbx)(peer, &kPlain));
  }
  meet();
  release();
}

void UcxTransport::release() {
  if (worker_ != nullptr) FABMARK_UCX(ucp_worker_destroy)(std::exchange(worker_, nullptr));
  if (context_ != nullptr) FABMARK_UCX(ucp_cleanup)(std::exchange(context_, nullptr));
  descriptor_ = -1;
}

std::optional<UcxTransport::Arrival> UcxTransport::probe(int from, int tag) {
  static const auto probe_tag = FABMARK_UCX(ucp_tag_probe_nb);
  ucp_tag_recv_info_t info;
  ucp_tag_message_h message = probe_tag(worker_, full_tag(from, tag), mask_for(from, tag), 1, &info);
  if (message == nullptr) progress();
  return message != nullptr ? std::optional(Arrival{envelope_of(info), message}) : std::nullopt;
}

bool UcxTransport::was_woken() const {
  pollfd watched{descriptor_, POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

void UcxTransport::fail(ucs_status_t status, Outcome& outcome) {
  outcome.failure = status == UCS_ERR_CANCELED            ? Failure::cancelled
                    : status == UCS_ERR_MESSAGE_TRUNCATED ? Failure::too_long
                                                          : Failure::transport;
  outcome.detail = FABMARK_UCX(ucs_status_string)(status);
}

}  // namespace fabmark::coro

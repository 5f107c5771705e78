#include "measure/failure_channel.hpp"

#include <fmt/ranges.h>
#include <poll.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "system/network_state.hpp"

namespace fabmark {
namespace {

constexpr int kMaxRegistrationAttempts = 5;
constexpr FailureChannel::Duration kRetransmitInterval{100};
constexpr FailureChannel::Duration kAcceptTimeout{1000};
constexpr FailureChannel::Duration kReportTimeout{10'000};

}  // namespace

struct FailureChannel::Datagram {
  // A string of at most N - 1 characters that can be sent as bytes.
  template <std::size_t N>
  struct FixedString {
    std::array<char, N> characters{};

    void assign(std::string_view text) { text.copy(characters.data(), N - 1); }
    std::string str() const { return {characters.begin(), std::ranges::find(characters, '\0')}; }
  };

  enum class Type : std::uint8_t {
    registration,
    registration_ack,
    failure,
    failure_ack,
    status_request,
    status_reply,
    reported,
  };

  Type type{};
  FailureEvent::Kind kind{};
  int source = 0;
  int destination = 0;
  int signal = 0;
  std::uint64_t job_token = 0;
  std::uint64_t bytes = 0;
  FixedString<64> benchmark;
  FixedString<800> text;  // a failure's message, or a status reply's lost links
};

FailureChannel::FailureChannel(const Channel& world, const Placement& placement)
    : rank_(world.rank()),
      socket_(placement.hosts().size() == 1),
      job_token_(world.broadcast_one([] {
        std::random_device entropy;
        return std::uniform_int_distribution<std::uint64_t>()(entropy);
      }())),
      addresses_(world.gather_all(socket_.address())),
      reporter_ranks_{0, 1},
      is_registered_(rank_ == 0) {
  for (int rank = 0; rank < placement.size(); ++rank)
    statuses_.push_back({std::string(placement[rank].host())});
  // Enough for the failure of rank 0's host and one more.
  for (const std::vector<int>& ranks : placement.hosts() | std::views::take(3))
    reporter_ranks_.insert(ranks.front());
  if (placement.hosts().size() > 1) initial_links_ = get_active_network_links();
  register_with_root();
}

void FailureChannel::register_with_root() {
  if (is_registered_ || registration_attempt_count_ == kMaxRegistrationAttempts) return;
  ++registration_attempt_count_;
  send({Datagram::Type::registration}, 0);
}

void FailureChannel::send(Datagram datagram, int destination) const {
  datagram.source = rank_;
  datagram.destination = destination;
  datagram.job_token = job_token_;
  socket_.send(std::as_bytes(std::span(&datagram, 1)), addresses_[destination],
               statuses_[destination].host == statuses_[rank_].host);
}

void FailureChannel::process_datagrams() {
  // Bounded, so that unrelated traffic cannot block the watchdog.
  constexpr int kMaxDatagramCount = 4096;
  Datagram datagram;
  for (int count = 0;
       count < kMaxDatagramCount && socket_.receive(std::as_writable_bytes(std::span(&datagram, 1)));
       ++count) {
    if (datagram.job_token == job_token_ && datagram.destination == rank_ && datagram.source >= 0 &&
        datagram.source < std::ssize(statuses_)) {
      handle_datagram(datagram);
    }
  }
}

void FailureChannel::handle_datagram(const Datagram& datagram) {
  using enum Datagram::Type;
  RankStatus& sender = statuses_[datagram.source];
  switch (datagram.type) {
    case registration:
      // It has been reachable, so the lack of a status reply will be evidence.
      if (sender.state == RankStatus::State::unknown) sender.state = RankStatus::State::unresponsive;
      send({registration_ack}, datagram.source);
      break;
    case registration_ack:
      is_registered_ = true;
      if (sender.state == RankStatus::State::unknown) sender.state = RankStatus::State::unresponsive;
      break;
    case failure:
      if (!accepts_failures_) break;
      send({is_reported_ ? reported : failure_ack}, datagram.source);
      if (!forwarded_failure_) {
        FailureOrigin origin{.message = datagram.text.str(),
                             .host = sender.host,
                             .rank = datagram.source,
                             .benchmark = datagram.benchmark.str()};
        if (datagram.signal != 0) origin.signal = datagram.signal;
        if (!origin.benchmark.empty()) origin.bytes = datagram.bytes;
        forwarded_failure_ = {datagram.kind, std::move(origin)};
      }
      break;
    case failure_ack:
      is_failure_accepted_ = true;
      break;
    case status_request: {
      Datagram reply{status_reply};
      reply.text.assign(get_lost_links());
      send(reply, datagram.source);
      break;
    }
    case status_reply:
      sender.state = RankStatus::State::responsive;
      sender.lost_links = datagram.text.str();
      break;
    case reported:
      is_reported_ = true;
      break;
  }
}

bool FailureChannel::retry_until(const std::function<bool()>& is_done, Duration timeout,
                                 const std::function<void()>& transmit) {
  using Clock = std::chrono::steady_clock;
  // Intervals are counted, so that time during which the job was suspended is not.
  for (auto interval_count = timeout / kRetransmitInterval; interval_count > 0 && !is_done();
       --interval_count) {
    transmit();
    for (const auto end = Clock::now() + kRetransmitInterval; !is_done() && Clock::now() < end;) {
      pollfd input{descriptor(), POLLIN, 0};
      poll(&input, 1, static_cast<int>(kRetransmitInterval.count() / 4));
      process_datagrams();
    }
  }
  return is_done();
}

bool FailureChannel::wait_until_reported(Duration timeout) {
  return retry_until([&] { return is_reported_; }, timeout, [] {});
}

bool FailureChannel::forward_failure(const FailureEvent& event) {
  Datagram datagram{.type = Datagram::Type::failure,
                    .kind = event.kind,
                    .signal = event.origin.signal.value_or(0),
                    .bytes = event.origin.bytes.value_or(0)};
  datagram.benchmark.assign(event.origin.benchmark);
  datagram.text.assign(event.origin.message);
  // A crashing rank has little time left, and its own message already names it.
  const int rank_limit = event.kind == FailureEvent::Kind::crash ? std::min(rank_, 1) : rank_;
  for (const int reporter : reporter_ranks_) {
    if (reporter >= rank_limit) break;
    const auto transmit = [&] { send(datagram, reporter); };
    if (retry_until([&] { return is_failure_accepted_ || is_reported_; }, kAcceptTimeout, transmit))
      return retry_until([&] { return is_reported_; }, kReportTimeout, transmit);
  }
  return is_reported_;
}

std::vector<RankStatus> FailureChannel::query_ranks(Duration timeout) {
  process_datagrams();
  statuses_[rank_].state = RankStatus::State::responsive;
  statuses_[rank_].lost_links = get_lost_links();
  const auto has_responded = [](const RankStatus& status) {
    return status.state == RankStatus::State::responsive;
  };
  const auto transmit = [&] {
    for (int rank = 0; rank < std::ssize(statuses_); ++rank) {
      if (!has_responded(statuses_[rank])) send({Datagram::Type::status_request}, rank);
      process_datagrams();
    }
  };
  retry_until([&] { return std::ranges::all_of(statuses_, has_responded); }, timeout, transmit);
  return statuses_;
}

void FailureChannel::announce_reported() {
  is_reported_ = true;
  for (int rank = 0; rank < std::ssize(statuses_); ++rank) {
    if (rank != rank_) send({Datagram::Type::reported}, rank);
  }
}

std::string FailureChannel::get_lost_links() const {
  if (initial_links_.empty()) return "";
  std::vector<std::string> lost_links;
  std::ranges::set_difference(initial_links_, get_active_network_links(), std::back_inserter(lost_links));
  return fmt::to_string(fmt::join(lost_links, ", "));
}

}  // namespace fabmark

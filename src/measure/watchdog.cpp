#include "measure/watchdog.hpp"

#include <fcntl.h>

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "comm/world.hpp"
#include "measure/clock.hpp"
#include "model/failure.hpp"
#include "system/launcher.hpp"

namespace fabmark {
namespace {

constexpr std::array kStopSignals{SIGINT, SIGTERM, SIGHUP};
constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr int kLookMs = 200;
// Time for a lower rank to speak and end the job, so that there is one message.
constexpr unsigned kGraceS = 2;
constexpr double kFinalizeS = 5;
constexpr FailureChannel::Duration kQueryTimeout{1500};
// Open MPI sends SIGKILL one second after SIGTERM.
constexpr FailureChannel::Duration kQueryTimeoutAfterSignal{400};
// Makes the watchdog's thread rebuild its poll set. It is no signal number.
constexpr int kChannelOpened = NSIG;

// Carries signal numbers to the watchdog's thread; zero ends it.
std::array<int, 2> signal_pipe;
std::array<struct sigaction, NSIG> earlier_actions;
std::atomic<bool> is_crash_reported = false;

void pass_on(int signal) {
  const int saved_errno = errno;
  const auto byte = static_cast<char>(signal);
  [[maybe_unused]] const auto written = write(signal_pipe[1], &byte, 1);
  errno = saved_errno;
}

// Waits until the crash is reported and the launcher has forwarded the output, because the launcher ends the
// job when this process dies. Then the library prints its own backtrace.
void pass_on_crash(int signal) {
  constexpr int kMaxPollCount = 50;
  pass_on(signal);
  for (int count = 0; count < kMaxPollCount && !is_crash_reported; ++count) poll(nullptr, 0, kLookMs);
  poll(nullptr, 0, kLookMs);
  sigaction(signal, &earlier_actions[signal], nullptr);
  raise(signal);
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, nullptr, &earlier_actions.at(signal));
  // nohup means it.
  if (signal != SIGHUP || earlier_actions.at(signal).sa_handler != SIG_IGN)
    sigaction(signal, &action, nullptr);
}

void park(pthread_t thread) {
  handle(SIGRTMIN, [](int /*signal*/) {
    while (true) pause();
  });
  pthread_kill(thread, SIGRTMIN);
}

[[noreturn]] void end_process(int status) {
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

Watchdog::Watchdog(int rank, double timeout_s) : rank_(rank), timeout_s_(timeout_s), team_rank_(rank) {
  if (pipe2(signal_pipe.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  for (const int signal : kStopSignals) handle(signal, pass_on);
  for (const int signal : kCrashSignals) handle(signal, pass_on_crash);
  thread_ = std::thread([this] { watch(); });
}

Watchdog::~Watchdog() {
  for (const int signal : kStopSignals) sigaction(signal, &earlier_actions.at(signal), nullptr);
  for (const int signal : kCrashSignals) sigaction(signal, &earlier_actions.at(signal), nullptr);
  pass_on(0);
  thread_.join();
  for (const int end : signal_pipe) close(end);
}

void Watchdog::connect_ranks(const Channel& world, const Placement& placement) {
  auto channel = std::make_unique<FailureChannel>(world, placement);
  const std::scoped_lock lock(failure_mutex_);
  channel_ = std::move(channel);
  channel_descriptor_ = channel_->descriptor();
  pass_on(kChannelOpened);
}

void Watchdog::set_rescue(Rescue rescue) {
  const std::scoped_lock lock(rescue_mutex_);
  rescue_ = std::move(rescue);
}

void Watchdog::beat(const Point* point, int team_rank) {
  point_ = point;
  team_rank_ = team_rank;
  ++beats_;
  resting_ = false;
}

void Watchdog::beat(std::string place, int team_rank) {
  const std::scoped_lock lock(place_mutex_);
  place_ = std::move(place);
  beat(nullptr, team_rank);
}

void Watchdog::stay_awake() {
  beat("after the last point", rank_);
  wake_up_call_.set(kGraceS);
  stays_awake_ = true;
}

void Watchdog::expect_exit(ExitStatus status) {
  stay_awake();
  exit_status_ = static_cast<int>(status);
}

void Watchdog::watch() {
  std::uint64_t beats = 0;
  // Looks are counted instead of reading the clock, so that a job that was suspended as a whole has not hung.
  int silent_looks = 0;
  constexpr std::chrono::milliseconds kPollInterval{kLookMs};
  auto next_poll = std::chrono::steady_clock::now() + kPollInterval;
  while (true) {
    if (stays_awake_) wake_up_call_.set(kGraceS);
    std::array inputs{pollfd{signal_pipe[0], POLLIN, 0}, pollfd{channel_descriptor_, POLLIN, 0}};
    const auto timeout =
        std::chrono::ceil<std::chrono::milliseconds>(next_poll - std::chrono::steady_clock::now());
    poll(inputs.data(), inputs.size(), std::max(static_cast<int>(timeout.count()), 0));
    const std::scoped_lock lock(failure_mutex_);
    if (char signal = 0; inputs[0].revents != 0 && read(signal_pipe[0], &signal, 1) == 1) {
      if (signal == 0) return;
      if (signal != kChannelOpened) on_signal(signal);
    }
    if (inputs[1].revents != 0) poll_channel();
    const auto time = std::chrono::steady_clock::now();
    if (time < next_poll) continue;
    next_poll = time + kPollInterval;

    if (channel_) channel_->register_with_root();
    if (is_reported() && exit_status_ < 0) {
      // Not every launcher ends the job when one rank fails.
      if (!exit_deadline_) exit_deadline_ = time + std::chrono::seconds(kGraceS);
      if (time >= *exit_deadline_) fail();
    } else if (resting_ || beats != beats_) {
      beats = beats_;
      silent_looks = 0;
      saved_ = false;
    } else {
      on_silence(++silent_looks * kLookMs / 1e3);
    }
  }
}

void Watchdog::poll_channel() {
  if (exit_status_ >= 0) channel_->reject_forwarded_failures();
  channel_->process_datagrams();
  if (!channel_->get_forwarded_failure() || is_reported()) return;
  FailureEvent event = *channel_->get_forwarded_failure();
  const bool is_crash = event.kind == FailureEvent::Kind::crash;
  // The sender of a timeout may be an idle rank, which does not know the point.
  if (event.kind == FailureEvent::Kind::timeout && point_ != nullptr && !resting_)
    event = make_timeout_event();
  handle_failure(std::move(event));
  // A crashed rank must exit first, so that its backtrace and its signal reach the launcher.
  if (!is_crash) fail();
}

FailureEvent Watchdog::make_event(FailureEvent::Kind kind, std::string_view description) const {
  return {kind,
          make_failure(fmt::format("rank {} {} on host {} {}", rank_, description, host_, whereabouts()),
                       host_, rank_, point_)};
}

FailureEvent Watchdog::make_timeout_event() const {
  return {FailureEvent::Kind::timeout,
          make_failure(fmt::format("no progress for {:g} s {}", timeout_s_, whereabouts()), host_, rank_,
                       point_)};
}

void Watchdog::on_signal(int signal) {
  const bool is_crash = std::ranges::contains(kCrashSignals, signal);
  FailureEvent event =
      make_event(is_crash ? FailureEvent::Kind::crash : FailureEvent::Kind::stop_signal,
                 fmt::format("{} ({})", is_crash ? "crashed" : "was stopped by a signal", strsignal(signal)));
  event.origin.signal = signal;
  if (is_crash) {
    handle_failure(std::move(event));
    is_crash_reported = true;
    return;
  }
  if (exit_status_ >= 0) end_process(exit_status_);
  // If the whole job got the signal, rank 0 reports its own.
  if (rank_ != 0 && channel_) channel_->wait_until_reported(std::chrono::seconds(kGraceS));
  handle_failure(std::move(event));
  fail();
}

void Watchdog::give_up(const std::string& event) {
  if (exit_status_ >= 0) end_process(exit_status_);
  const std::scoped_lock lock(failure_mutex_);
  handle_failure(make_event(FailureEvent::Kind::error, event));
  fail();
}

void Watchdog::on_silence(double silent_s) {
  if (exit_status_ >= 0) {
    // The first exit would free a stuck rank to speak to the launcher, and Hydra then fails the job.
    if (silent_s >= kFinalizeS - 1) park(main_thread_);
    if (silent_s < kFinalizeS + (rank_ == 0 ? 0 : kGraceS)) return;
    if (rank_ == 0) fmt::print(stderr, "warning: MPI_Finalize did not return; the result is not affected\n");
    take_leave_of_launcher();
    end_process(exit_status_);
  }
  if (!std::exchange(saved_, true)) {
    const std::scoped_lock lock(rescue_mutex_);
    if (rescue_.save) rescue_.save();
  }
  if (silent_s < timeout_s_ + kGraceS * std::min(team_rank_.load(), 2)) return;
  handle_failure(make_timeout_event());
  fail();
}

void Watchdog::handle_failure(FailureEvent event) {
  if (is_reported()) return;
  // The main thread may have died holding a lock that the rescue needs.
  alarm(15 * kGraceS);
  if (channel_ && exit_status_ < 0 && channel_->forward_failure(event)) return;
  // Without the side channel, lower ranks get time to report first.
  if (!channel_ && rank_ != 0 && event.kind != FailureEvent::Kind::crash) sleep(kGraceS);
  if (event.kind != FailureEvent::Kind::crash) add_diagnosis(event);
  if (is_reported()) return;
  if (const std::scoped_lock lock(rescue_mutex_); rescue_.report) {
    rescue_.report(event.origin);
  } else {
    fmt::print(stderr, "error: {}\n", event.origin.message);
  }
  is_reported_ = true;
  if (channel_) channel_->announce_reported();
}

// The rank that notices a timeout, a signal or an MPI error is often not the one that caused it.
void Watchdog::add_diagnosis(FailureEvent& event) {
  const bool is_signal = event.kind == FailureEvent::Kind::stop_signal;
  const bool is_timeout = event.kind == FailureEvent::Kind::timeout;
  std::optional<FailureDiagnosis> diagnosis;
  if (channel_) {
    diagnosis =
        diagnose_failure(channel_->query_ranks(is_signal ? kQueryTimeoutAfterSignal : kQueryTimeout), rank_);
  }
  FailureOrigin& origin = event.origin;
  if (diagnosis) {
    origin.message += ": " + diagnosis->description;
    origin.host = diagnosis->host;
    origin.rank = diagnosis->rank;
    origin.signal.reset();
  } else if (is_timeout || (is_signal && origin.rank == 0)) {
    if (is_timeout) origin.message += ": a rank is blocked, or one operation needs a longer --timeout";
    origin.host.clear();
    origin.rank.reset();
  }
}

void Watchdog::fail() const {
  constexpr int kStatus = static_cast<int>(ExitStatus::bad_news);
  if (aborts_job_) abort_job(kStatus);
  end_process(kStatus);
}

std::string Watchdog::whereabouts() const {
  const Point* const point = point_;
  if (point != nullptr) return "in " + describe(*point);
  const std::scoped_lock lock(place_mutex_);
  return place_;
}

}  // namespace fabmark

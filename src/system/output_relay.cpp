#include "system/output_relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <span>

#include "model/error.hpp"

namespace fabmark {
namespace {

// Returns errno, or 0.
int write_to_stdout(std::span<const char> data) {
  while (!data.empty()) {
    if (const ssize_t count = write(STDOUT_FILENO, data.data(), data.size()); count >= 0) {
      data = data.subspan(count);
    } else if (errno == EAGAIN) {
      pollfd output{STDOUT_FILENO, POLLOUT, 0};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace

OutputRelay::OutputRelay() {
  if (isatty(STDOUT_FILENO) != 0) return;
  struct stat output{};
  struct stat errors{};
  if (fstat(STDOUT_FILENO, &output) != 0 || pipe2(pipe_.data(), O_CLOEXEC) != 0)
    throw UsageError("cannot write to standard output: {}", std::strerror(errno));
  includes_stderr_ =
      fstat(STDERR_FILENO, &errors) == 0 && errors.st_dev == output.st_dev && errors.st_ino == output.st_ino;
}

void OutputRelay::redirect_child() const {
  if (pipe_[1] < 0) return;
  dup2(pipe_[1], STDOUT_FILENO);
  if (includes_stderr_) dup2(pipe_[1], STDERR_FILENO);
}

void OutputRelay::start() {
  if (pipe_[1] < 0) return;
  close(std::exchange(pipe_[1], -1));
  thread_ = std::jthread([this](const std::stop_token& stop) { copy_output(stop); });
}

int OutputRelay::finish() {
  thread_ = {};
  for (int& descriptor : pipe_) {
    if (descriptor >= 0) close(std::exchange(descriptor, -1));
  }
  return write_error_;
}

void OutputRelay::copy_output(const std::stop_token& stop) {
  constexpr int kPollIntervalMs = 1000;
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_BLOCK, &all_signals, nullptr);  // SIGPIPE becomes EPIPE
  std::array<char, 1 << 16> buffer{};
  while (true) {
    // A process that outlives the child can keep the pipe open.
    const bool has_child_exited = stop.stop_requested();
    pollfd input{pipe_[0], POLLIN, 0};
    if (poll(&input, 1, has_child_exited ? 0 : kPollIntervalMs) <= 0) {
      if (has_child_exited) return;
      continue;
    }
    const ssize_t count = read(pipe_[0], buffer.data(), buffer.size());
    if (count <= 0) return;
    if (write_error_ == 0) write_error_ = write_to_stdout(std::span(buffer).first(count));
  }
}

}  // namespace fabmark

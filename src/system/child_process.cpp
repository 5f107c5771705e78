#include "system/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <utility>

#include "model/error.hpp"
#include "system/output_relay.hpp"

namespace fabmark {
namespace {

[[noreturn]] void become(const std::vector<std::string>& command_line, const sigset_t& mask,
                         const std::string& log) {
  // In a group of its own it gets Ctrl-C once, from its parent. A second one makes launchers kill their
  // ranks.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  std::signal(SIGTTOU, SIG_IGN);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);

  if (!log.empty()) {
    dup2(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
  }

  std::vector<char*> arguments;
  arguments.reserve(command_line.size() + 1);
  for (const std::string& word : command_line) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  fmt::print(stderr, "fabmark: cannot start {}: {}\n", command_line.front(), std::strerror(errno));
  _exit(static_cast<int>(ExitStatus::unusable));
}

// A logged child is a shell, which passes no signal on, so its whole group gets them.
ChildEnd supervise(const std::vector<std::string>& command_line, const std::string& log, double timeout_s,
                   OutputRelay* relay = nullptr) {
  sigset_t awaited;
  sigset_t earlier;
  sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &earlier);

  const pid_t child = fork();
  if (child == 0) {
    if (relay != nullptr) relay->redirect_child();
    become(command_line, earlier, log);
  }
  if (child < 0) throw UsageError("cannot start {}: {}", command_line.front(), std::strerror(errno));
  setpgid(child, child);
  if (relay != nullptr) relay->start();
  const pid_t target = log.empty() ? child : -child;

  const auto start = std::chrono::steady_clock::now();
  constexpr timespec kTick{.tv_sec = 0, .tv_nsec = 200'000'000};
  constexpr double kGraceSeconds = 10;
  ChildEnd end;
  int status = 0;
  int interruption = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int signal = sigtimedwait(&awaited, nullptr, &kTick);
    if (signal == SIGINT || signal == SIGTERM) {
      interruption = signal;
      kill(target, signal);
    }
    const double overtime =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() - timeout_s;
    if (overtime > 0 && !std::exchange(end.timed_out, true)) kill(target, SIGTERM);
    if (overtime > kGraceSeconds) kill(target, SIGKILL);
  }
  sigprocmask(SIG_SETMASK, &earlier, nullptr);
  end.interrupted = interruption != 0;
  end.status = end.interrupted     ? 128 + interruption
               : WIFEXITED(status) ? WEXITSTATUS(status)
                                   : 128 + WTERMSIG(status);
  return end;
}

}  // namespace

int run_child(const std::vector<std::string>& command_line) {
  OutputRelay relay;
  const int status = supervise(command_line, "", HUGE_VAL, &relay).status;
  const int write_error = relay.finish();
  if (write_error == 0) return status;
  const std::string message = fmt::format("cannot write to standard output: {}", std::strerror(write_error));
  if (status == 0) throw UsageError("{}", message);
  std::fputs(fmt::format("fabmark: {}\n", message).c_str(), stderr);
  return status;
}

ChildEnd run_logged_child(const std::vector<std::string>& command_line, const std::string& log,
                          double timeout_s) {
  return supervise(command_line, log, timeout_s);
}

}  // namespace fabmark

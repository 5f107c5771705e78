#include "measure/wake_up_call.hpp"

#include <cerrno>
#include <csignal>
#include <system_error>

namespace fabmark {

WakeUpCall::WakeUpCall() {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGCONT;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
    throw std::system_error(errno, std::generic_category(), "timer_create");
}

void WakeUpCall::set(unsigned seconds) const {
  const itimerspec once{.it_interval = {}, .it_value = {.tv_sec = seconds, .tv_nsec = 0}};
  timer_settime(timer_, 0, &once, nullptr);
}

}  // namespace fabmark

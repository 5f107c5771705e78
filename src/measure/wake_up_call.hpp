#pragma once

#include <ctime>

namespace fabmark {

// Continues this process if it is suspended when the time is up. The kernel sends the signal, so it works
// when no thread can. A call that is set outlives the object, and so covers the process's exit.
class WakeUpCall {
 public:
  WakeUpCall();

  // Replaces an earlier call.
  void set(unsigned seconds) const;

 private:
  timer_t timer_{};
};

}  // namespace fabmark

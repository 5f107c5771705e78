// MPICH spins in UCX without ever yielding, so each message between ranks on one core would take a time
// slice.
#include <dlfcn.h>
#include <sched.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto progress =
      reinterpret_cast<unsigned (*)(void*)>(dlsym(dlopen("libucp.so.0", RTLD_NOW), "ucp_worker_progress"));
  const unsigned events = progress(worker);
  if (events == 0) sched_yield();
  return events;
}

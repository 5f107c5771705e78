// Plants faults in MPI calls through PMPI. FAULT="KIND CALL RANK LOW HIGH VALUE [PERIOD]" acts on that rank's
// calls of LOW to HIGH bytes, or on every PERIODth of them. The kinds:
//   corrupt  flips the received byte at offset VALUE
//   drop     receives into another buffer
//   delay    spins VALUE microseconds before the call
//   sleep    sleeps as long
//   preempt  yields its CPU for as long, to a thread that spins there
//   cold     does so before only the first three calls in a row on one buffer
//   slow     spins VALUE percent of the call's time after it
//   linger   aborts if any other call comes within VALUE microseconds after it
//   stick    aborts if any other call comes after it, or after MPI_Init, before a local sum of VALUE elements
//   signal   raises signal VALUE
//   fail     makes the library report an error
//   lazy     starts a persistent request only the first time
//   count    prints the number of calls at exit
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <print>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

struct Fault {
  std::string kind;
  std::string call;
  int rank = -1;  // every rank
  long low = 0;
  long high = 0;
  long value = 0;
  long period = 1;
};

const Fault& fault() {
  static const Fault planted = [] {
    Fault read;
    const char* const text = std::getenv("FAULT");
    std::istringstream(text != nullptr ? text : "") >> read.kind >> read.call >> read.rank >> read.low >>
        read.high >> read.value >> read.period;
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return read.rank == rank || read.rank == -1 ? read : Fault{};
  }();
  return planted;
}

void spin(Clock::duration time) {
  for (const auto end = Clock::now() + time; Clock::now() < end;) {
  }
}

void yield_to_spinning_thread(Clock::duration time) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(sched_getcpu(), &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
  std::atomic<bool> is_done = false;
  const std::jthread spinner([&] {
    spin(time);
    is_done = true;
  });
  while (!is_done) std::this_thread::yield();
}

long calls_in_a_row(const void* buffer) {
  static const void* last = nullptr;
  static long calls = 0;
  calls = buffer == last ? calls + 1 : 1;
  last = buffer;
  return calls;
}

bool is_stuck = true;

// `call` takes the buffer to receive into.
int intercept(std::string_view name, void* into, int count, MPI_Datatype type, auto call) {
  const Fault& planted = fault();
  static Clock::time_point lingers_until;
  if (planted.call != name && planted.kind != "linger" && planted.kind != "stick") return call(into);
  int size = 0;
  PMPI_Type_size(type, &size);
  const long bytes = static_cast<long>(size) * count;
  if (planted.call != name || bytes < planted.low || bytes > planted.high) {
    if (planted.kind == "linger" && name != "finalize" && Clock::now() < lingers_until) std::abort();
    if (planted.kind == "stick" && name != "finalize" && is_stuck) std::abort();
    return call(into);
  }

  static long matching_call_count = 0;
  if (++matching_call_count % planted.period != 0) return call(into);

  if (planted.kind == "count") {
    static struct Counter {
      long calls = 0;
      ~Counter() { std::println(stderr, "counted {} calls", calls); }
    } counter;
    ++counter.calls;
  }
  if (planted.kind == "delay") spin(std::chrono::microseconds(planted.value));
  if (planted.kind == "sleep") std::this_thread::sleep_for(std::chrono::microseconds(planted.value));
  if (planted.kind == "preempt") yield_to_spinning_thread(std::chrono::microseconds(planted.value));
  if (planted.kind == "cold" && calls_in_a_row(into) <= 3) spin(std::chrono::microseconds(planted.value));
  if (planted.kind == "signal") std::raise(static_cast<int>(planted.value));
  if (planted.kind == "fail") PMPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_INTERN);
  static std::vector<char> elsewhere(planted.kind == "drop" ? 8 * planted.high : 0);
  const auto start = Clock::now();
  const int code = call(planted.kind == "drop" ? elsewhere.data() : into);
  if (planted.kind == "slow") spin((Clock::now() - start) * planted.value / 100);
  if (planted.kind == "linger") lingers_until = Clock::now() + std::chrono::microseconds(planted.value);
  if (planted.kind == "stick") is_stuck = true;
  if (planted.kind == "corrupt") static_cast<char*>(into)[planted.value] ^= 0x10;
  return code;
}

}  // namespace

int MPI_Recv(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status* status) {
  return intercept("recv", buf, count, datatype,
                   [&](void* into) { return PMPI_Recv(into, count, datatype, source, tag, comm, status); });
}

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  return intercept("send", nullptr, count, datatype,
                   [&](void* /*into*/) { return PMPI_Send(buf, count, datatype, dest, tag, comm); });
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  return intercept("bcast", buffer, count, datatype,
                   [&](void* into) { return PMPI_Bcast(into, count, datatype, root, comm); });
}

int MPI_Gather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
               MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return intercept("gather", recvbuf, sendcount, sendtype, [&](void* into) {
    return PMPI_Gather(sendbuf, sendcount, sendtype, into, recvcount, recvtype, root, comm);
  });
}

int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  return intercept("allreduce", recvbuf, count, datatype,
                   [&](void* into) { return PMPI_Allreduce(sendbuf, into, count, datatype, op, comm); });
}

int PMPI_Reduce_local(const void* inbuf, void* inoutbuf, int count, MPI_Datatype datatype, MPI_Op op) {
  if (fault().kind == "stick" && count >= fault().value) is_stuck = false;
  static const auto library = reinterpret_cast<decltype(&PMPI_Reduce_local)>(dlsym(RTLD_NEXT, __func__));
  return library(inbuf, inoutbuf, count, datatype, op);
}

int MPI_Finalize() {
  return intercept("finalize", nullptr, 0, MPI_BYTE, [](void* /*into*/) { return PMPI_Finalize(); });
}

int MPI_Recv_init(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  return intercept("recv_init", buf, count, datatype, [&](void* into) {
    return PMPI_Recv_init(into, count, datatype, source, tag, comm, request);
  });
}

int MPI_Ibcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
               MPI_Request* request) {
  return intercept("ibcast", buffer, count, datatype,
                   [&](void* into) { return PMPI_Ibcast(into, count, datatype, root, comm, request); });
}

int MPI_Neighbor_alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                          int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  return intercept("neighbor_alltoall", recvbuf, sendcount, sendtype, [&](void* into) {
    return PMPI_Neighbor_alltoall(sendbuf, sendcount, sendtype, into, recvcount, recvtype, comm);
  });
}

namespace {
std::set<MPI_Request> started;
}

int MPI_Start(MPI_Request* request) {
  return fault().kind == "lazy" && !started.insert(*request).second ? MPI_SUCCESS : PMPI_Start(request);
}

int MPI_Request_free(MPI_Request* request) {
  if (fault().kind == "lazy") started.erase(*request);
  return PMPI_Request_free(request);
}

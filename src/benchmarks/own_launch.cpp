#include "benchmarks/own_launch.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "benchmarks/messages/mpi_link.hpp"
#include "benchmarks/plain_mpi.hpp"
#include "benchmarks/threads.hpp"

namespace fabmark {
namespace {

constexpr std::string_view kMultiProcessLatency = "multi-process-latency";

constexpr OwnAxis kProcessesAxis{
    "processes", "Sleeping children that each side forks: N or SENDER:RECEIVER (2:2)", "2:2",
    [](const std::string& typed) { return Headcount::parse(typed).both(); }, true};
constexpr std::array kProcessAxes{&kProcessesAxis};

Headcount threads_of_pair(const Spec& spec) { return threads_of(spec).value_or(Headcount{1, 2}); }

// One thread's part. Any thread may take any message, so each makes as many trips as the other side has
// threads, and the two sides' totals agree.
class SharedPingPong {
 public:
  SharedPingPong(const Spec& spec, Venue& venue)
      : link_(spec, venue),
        peers_(spec),
        trips_(peers_.starts ? threads_of_pair(spec).second : threads_of_pair(spec).first) {}

  // Each trip has its own receive buffer, so that every message can be validated.
  static Flow make_flow(const Spec& spec, bool /*as_root*/) {
    const pattern::Peers peers(spec);
    const Headcount threads = threads_of_pair(spec);
    Flow flow{.inputs = {pattern::sent(spec, peers.partner)},
              .spare_receive_bytes = std::max(threads.first, threads.second) * spec.bytes};
    for (int trip = 0; trip < (peers.starts ? threads.second : threads.first); ++trip)
      flow.outputs.push_back(pattern::received(spec, peers.partner, trip));
    return flow;
  }

  void run(Slots& slots) {
    for (int trip = 0; trip < trips_; ++trip) {
      Slots same = slots;
      same.receive += trip * peers_.bytes;
      pattern::PingPong::run(link_, peers_, same);
    }
    slots.advance();
  }

 private:
  MpiLink link_;
  pattern::Peers peers_;
  int trips_;
};

void adjust_multi_thread(Case& one, const Spec& spec) {
  if (!keep_if_plain_mpi(one, kMultiThreadLatency)) return;
  const Headcount threads = threads_of_pair(spec);
  one.point.series.variant[std::string(kThreadsAxis.name)] = threads.both();
  one.accounting.time_divisor *= threads.second;
  one.accounting.bytes *= threads.first;
  spread_over_threads(one, spec, threads, true);
}

class SleepingChildren {
 public:
  explicit SleepingChildren(Venue& /*venue*/) {}
  SleepingChildren(const SleepingChildren&) = delete;
  SleepingChildren& operator=(const SleepingChildren&) = delete;
  ~SleepingChildren() { end_all_but(0); }

  void keep(std::size_t count) {
    end_all_but(count);
    const pid_t parent = getpid();
    while (children_.size() < count) {
      const pid_t child = fork();
      if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
      if (child == 0) sleep_while_alive(parent);
      children_.push_back(child);
    }
  }

 private:
  [[noreturn]] static void sleep_while_alive(pid_t parent) {
    // The inherited handlers would report a signal as the parent's.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent) pause();
    _exit(0);
  }

  void end_all_but(std::size_t count) {
    for (; children_.size() > count; children_.pop_back()) {
      kill(children_.back(), SIGKILL);
      waitpid(children_.back(), nullptr, 0);
    }
  }

  std::vector<pid_t> children_;
};

std::unique_ptr<Operation> ping_pong_after_forking(const Spec& spec, Venue& venue) {
  venue.kept<SleepingChildren>().keep(Headcount::parse(spec.value_of(kProcessesAxis)).on_side_of(spec));
  return make_timed<PointToPoint<pattern::PingPong, MpiLink>>(spec, venue);
}

// Whether the team's ranks on its first machine have more threads than CPUs, alone or together.
bool threads_lack_cpus(const std::vector<int>& team, Headcount threads, const Placement& placement) {
  CpuMask all;
  std::size_t together = 0;
  for (std::size_t i = 0; i < team.size(); ++i) {
    const Seat& seat = placement[team[i]];
    const std::size_t own = i < team.size() / 2 ? threads.first : threads.second;
    if (own > seat.cpus.count()) return true;
    if (seat.machine() != placement[team.front()].machine()) continue;
    all |= seat.cpus;
    together += own;
  }
  return together > all.count();
}

}  // namespace

std::span<const Benchmark> own_launch_benchmarks() {
  static constexpr std::array kBenchmarks{
      Benchmark{.name = kMultiThreadLatency,
                .summary = "latency between threads that share a communicator (in no suite)",
                .grouping = Grouping::one_pair,
                .accounting = pattern::PingPong::accounting,
                .flow = SharedPingPong::make_flow,
                .make_operation = make_timed<SharedPingPong>,
                .adjust = adjust_multi_thread},
      Benchmark{.name = kMultiProcessLatency,
                .summary = "latency between ranks that have forked (in no suite)",
                .grouping = Grouping::one_pair,
                .accounting = pattern::PingPong::accounting,
                .flow = pattern::PingPong::flow,
                .make_operation = ping_pong_after_forking,
                .axes = kProcessAxes,
                .adjust = needs_plain_mpi}};
  return kBenchmarks;
}

bool needs_thread_multiple(const Request& request) {
  return request.own.contains(std::string(kThreadsAxis.name)) ||
         std::ranges::any_of(request.layers, &Layer::needs_threads) ||
         (request.benchmarks.size() == 1 && request.benchmarks.front()->name == kMultiThreadLatency);
}

void settle_company(Plan& plan, const Request& request, const Placement& placement) {
  bool crowded = false;
  for (Case& one : plan.cases) {
    const Series& series = one.point.series;
    if (series.benchmark == kMultiProcessLatency && request.benchmarks.size() > 1)
      one.skipped = "forking would change the other benchmarks; run it alone";
    if (series.benchmark == kMultiThreadLatency && !needs_thread_multiple(request))
      one.skipped = "MPI_THREAD_MULTIPLE would change the other benchmarks; run it alone, or give --threads";
    const auto threads = series.variant.find(std::string(kThreadsAxis.name));
    if (!one.skipped.empty() || threads == series.variant.end()) continue;
    if (!threads_lack_cpus(plan.teams[one.team], Headcount::parse(threads->second), placement)) continue;
    crowded = true;
    // An operation now takes a microsecond or a time slice, by luck. A visit planned for the one would last
    // minutes with the other, so each has a single operation.
    one.prepared_each_time = true;
    one.timed_singly = false;
    one.company = Case().company;
  }
  if (crowded) {
    plan.notes.emplace_back(
        "there are more threads than CPUs, so their figures are the scheduler's; give each thread a CPU, as "
        "with "
        "mpirun --map-by slot:PE=N or srun -c N");
  }
}

}  // namespace fabmark

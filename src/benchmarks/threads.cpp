#include "benchmarks/threads.hpp"

#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <thread>

#include "comm/handles.hpp"
#include "model/error.hpp"
#include "model/quantities.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

constexpr int kMostThreads = 256;

// A copy of the team's communicator for each thread.
class ThreadVenues {
 public:
  explicit ThreadVenues(Venue& team) : team_(team) {}

  // All ranks ask for the same ones, in order.
  Venue& of(std::size_t thread) {
    if (thread == venues_.size()) {
      MPI_Comm copy = MPI_COMM_NULL;
      MPI_Comm_dup(team_.comm, &copy);
      communicators_.emplace_back(copy);
      venues_.emplace_back(copy, team_.seat, team_.staging);
    }
    return venues_[thread];
  }

 private:
  Venue& team_;
  std::vector<Communicator> communicators_;
  std::deque<Venue> venues_;
};

// From one thread's part of a buffer to the next.
struct ThreadSpacing {
  std::uint64_t send;
  std::uint64_t receive;

  std::uint64_t on(Side side) const { return side == Side::send ? send : receive; }
};

// Each thread times its own operation in the usual loop. Together they last from the first start to the last
// end. The calling thread is the first of them.
class InThreads final : public Operation {
 public:
  InThreads(std::vector<std::unique_ptr<Operation>> operations, ThreadSpacing spacing)
      : operations_(std::move(operations)), spacing_(spacing), timings_(operations_.size()) {
    for (std::size_t thread = 1; thread < operations_.size(); ++thread)
      helpers_.emplace_back([this, thread](const std::stop_token& stop) { help(thread, stop); });
    wait_for_helpers();
  }

  bool is_root(std::uint64_t number) const override { return operations_.front()->is_root(number); }

  void time(Gate& gate, Slots& slots, std::uint64_t number, int batch, std::span<Timed> out) override {
    for (Timed& timed : out) {
      task_ = {slots, number, batch};
      ready_ = 0;
      gate.open();
      ++tasks_;
      slots = work(0);
      wait_for_helpers();
      timed = {std::ranges::min(timings_, {}, &Timed::begin).begin,
               std::ranges::max(timings_, {}, &Timed::end).end};
      number += batch;
    }
  }

 private:
  struct Task {
    Slots slots;
    std::uint64_t number;
    int batch;
  };

  Slots work(std::size_t thread) {
    Slots own = task_.slots;
    own.send += thread * spacing_.send;
    own.receive += thread * spacing_.receive;
    Gate open(alone_);
    operations_[thread]->time(open, own, task_.number, task_.batch, {&timings_[thread], 1});
    return own;
  }

  // Waking a thread that sleeps would take longer than many an operation.
  void help(std::size_t thread, const std::stop_token& stop) {
    for (std::uint64_t done = 0;; ++done) {
      ++ready_;
      while (tasks_ == done) {
        if (stop.stop_requested()) return;
        std::this_thread::yield();
      }
      work(thread);
    }
  }

  void wait_for_helpers() const {
    while (ready_ < operations_.size() - 1) std::this_thread::yield();
  }

  std::vector<std::unique_ptr<Operation>> operations_;
  ThreadSpacing spacing_;
  std::vector<Timed> timings_;
  Channel alone_{MPI_COMM_SELF, {0}, Waiting::yield};
  Task task_{};
  std::atomic<std::uint64_t> tasks_ = 0;
  std::atomic<std::size_t> ready_ = 0;
  std::vector<std::jthread> helpers_;
};

Flow for_each_thread(const Flow& one, int threads, ThreadSpacing spacing) {
  Flow all;
  for (int thread = 0; thread < threads; ++thread) {
    const auto moved = [&](Region region) {
      region.offset += thread * spacing.on(region.side);
      return region;
    };
    std::ranges::transform(one.inputs, std::back_inserter(all.inputs), moved);
    std::ranges::transform(one.outputs, std::back_inserter(all.outputs), moved);
  }
  return all;
}

std::string read_threads(const std::string& typed) {
  const Headcount threads = Headcount::parse(typed);
  return threads.first == threads.second ? fmt::to_string(threads.first) : threads.both();
}

}  // namespace

Headcount Headcount::parse(std::string_view text) {
  const auto sides = split(text, ':');
  if (sides.size() > 2) throw UsageError("'{}' is neither N nor SENDER:RECEIVER", text);
  return {parse_count(sides.front(), 1, kMostThreads), parse_count(sides.back(), 1, kMostThreads)};
}

std::string Headcount::both() const { return fmt::format("{}:{}", first, second); }

constinit const OwnAxis kThreadsAxis{
    "threads",
    "Threads of each rank, under MPI_THREAD_MULTIPLE; SENDER:RECEIVER for multi-thread-latency (1:2)", "none",
    read_threads};

std::optional<Headcount> threads_of(const Spec& spec) {
  const std::string& text = spec.value_of(kThreadsAxis);
  return text == kThreadsAxis.usual() ? std::nullopt : std::optional(Headcount::parse(text));
}

void spread_over_threads(Case& one, const Spec& spec, Headcount threads, bool share_communicator) {
  // A new thread would use the first GPU, whichever is the rank's.
  if (spec.sides != Sides{}) one.skipped = "threads are measured with host memory";
  if (!one.flow) return;

  // No two threads write to one cache line, or to a pair that is fetched together.
  const auto padded = [](std::uint64_t bytes) { return (bytes + 127) / 128 * 128; };
  const ThreadSpacing spacing{padded(one.send_bytes), padded(one.receive_bytes)};
  const int count = threads.on_side_of(spec);
  // Rank 0 sizes the batches, so no rank may need more room than it does.
  const int most = std::max(threads.first, threads.second);
  one.send_bytes = most * spacing.send;
  one.receive_bytes = most * spacing.receive;
  one.library_scratch *= count;
  one.flow = [=, flow = one.flow](bool as_root) { return for_each_thread(flow(as_root), count, spacing); };
  one.make_operation = [=, make = one.make_operation](Venue& team) {
    std::vector<std::unique_ptr<Operation>> operations;
    operations.reserve(count);
    for (int thread = 0; thread < count; ++thread)
      operations.push_back(make(share_communicator ? team : team.kept<ThreadVenues>().of(thread)));
    return std::make_unique<InThreads>(std::move(operations), spacing);
  };
}

void apply_threads(Case& one, const Benchmark& benchmark, const Spec& spec) {
  const std::optional<Headcount> threads = threads_of(spec);
  if (!threads || !one.skipped.empty() || benchmark.name == kMultiThreadLatency) return;
  if ((benchmark.pattern == nullptr && !benchmark.has(kCollective)) || one.add_figures ||
      benchmark.load != nullptr) {
    one.skipped = "it has no form with --threads";
  } else if (spec.mode == Mode::persistent) {
    one.skipped = "with --threads, making the persistent requests would be timed";
  } else if (threads->first != threads->second) {
    one.skipped = fmt::format("only {} takes two numbers of threads", kMultiThreadLatency);
  } else {
    one.accounting.bytes *= threads->first;
    if (one.accounting.messages) *one.accounting.messages *= threads->first;
    spread_over_threads(one, spec, *threads, false);
  }
}

}  // namespace fabmark

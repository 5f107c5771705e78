#pragma once

#include "benchmarks/benchmark.hpp"
#include "benchmarks/collectives/computing.hpp"

// How much of a collective can hide behind computing.
namespace fabmark {

extern const OwnAxis kOverlapAxis;

bool overlaps(const Spec& spec);
std::string overlap_obstacle(const Spec& spec, bool overwrites_input);
void adjust_for_overlap(Case& one, const Spec& spec);

// One visit's trials. A trial times the collective alone, the computing alone, and both together.
class OverlapTrials {
 public:
  OverlapTrials(const Spec& spec, const Channel& channel);

  // Until the slowest rank has ended. All ranks call it together.
  double slowest_ns(const Gate& gate, Timed own) const;
  // Sets the work to last as long as the visit's quickest collective; its first is often slow.
  void match_work(double communicating_ns);
  void record(double communicating_ns, double computing_ns, double both_ns);
  Counters counters() const;

  // Runs one of the calls around the computing, and adds its time to a counter if that was asked for.
  enum Call { start_call, test_call, wait_call };
  void make(Call call, auto run) {
    if (!times_calls_apart_) return run();
    const Nanoseconds begin = now();
    run();
    calls_ns_.at(call) += now() - begin;
  }

  // The work in equal pieces, with `between` after each but the last, and `last` after that. On a GPU they
  // are called while their piece runs.
  void work(auto between, auto last) const {
    for (int call = 0; call < test_calls_; ++call) {
      computing_.begin(steps_per_piece_);
      between();
      computing_.end();
    }
    computing_.begin(steps_per_piece_);
    last();
    computing_.end();
  }

 private:
  const Channel& channel_;
  Computing computing_;
  int test_calls_;
  bool times_calls_apart_;
  std::array<Nanoseconds, 3> calls_ns_{};
  std::optional<double> quickest_ns_;
  std::uint64_t steps_per_piece_ = 0;
  std::vector<double> communicating_ns_;
  std::vector<double> computing_ns_;
  std::vector<double> hidden_shares_;
};

// `Step` also has `start`, which gives the request, and `conclude` for after the wait.
template <class Step>
class Overlapped final : public Operation {
 public:
  Overlapped(const Spec& spec, Venue& venue, const auto& form)
      : step_(spec, venue, form), trials_(spec, venue.channel) {}

  bool is_root(std::uint64_t number) const override { return step_.is_root(number); }
  Counters counters() const override { return trials_.counters(); }

  void time(Gate& gate, Slots& slots, std::uint64_t number, int /*batch*/, std::span<Timed> out) override {
    for (Timed& timed : out) {
      const auto time_part = [&](auto part) {
        TimedStep<Part<decltype(part)>>(part).time(gate, slots, number, 1, std::span(&timed, 1));
        return trials_.slowest_ns(gate, timed);
      };
      step_.bind(slots, number, 1);
      const double communicating = time_part([&](Slots& at) { step_.run(at); });
      trials_.match_work(communicating);
      const double computing = time_part([&](Slots& /*at*/) { trials_.work([] {}, [] {}); });
      step_.bind(slots, number, 1);
      // Last, so that this is the time that is reported.
      const double both = time_part([&](Slots& at) { run_both(at); });
      trials_.record(communicating, computing, both);
      ++number;
    }
  }

 private:
  template <class Run>
  struct Part {
    explicit Part(const Run& what) : run(what) {}
    Run run;
  };

  void run_both(Slots& slots) {
    MPI_Request* request = nullptr;
    trials_.make(OverlapTrials::start_call, [&] { request = &step_.start(slots); });
    int done = 0;
    const auto test = [&] {
      trials_.make(OverlapTrials::test_call, [&] { MPI_Test(request, &done, MPI_STATUS_IGNORE); });
    };
    trials_.work(test, [&] {
      trials_.make(OverlapTrials::wait_call, [&] { MPI_Wait(request, MPI_STATUS_IGNORE); });
      step_.conclude(slots);
    });
    slots.advance();
  }

  Step step_;
  OverlapTrials trials_;
};

}  // namespace fabmark

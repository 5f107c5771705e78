#include "benchmarks/one_sided/access.hpp"

#include <thread>

#include "benchmarks/counts.hpp"
#include "benchmarks/one_sided/epochs.hpp"
#include "benchmarks/one_sided/window.hpp"
#include "measure/exposing_operation.hpp"

namespace fabmark::rma {
namespace {

template <Call kCall>
class AccessStep {
 public:
  AccessStep(const Spec& spec, const Traffic& traffic, const TeamWindow& window, const Epochs& epochs)
      : epochs_(epochs),
        window_(window.get()),
        size_(spec),
        op_(spec.op != nullptr ? mpi_operator(spec.op->name) : MPI_OP_NULL),
        bytes_(spec.bytes),
        messages_(traffic.messages),
        results_offset_(traffic.results_offset()),
        is_rewritten_(spec.sides.any(is_managed)) {
    for (const Traffic::Leg& leg : traffic.outgoing)
      targets_.push_back({leg.peer, leg.offset, window.shift_to(leg.peer)});
  }

  void run(Slots& slots) {
    epochs_.run([&] {
      for (const Target& target : targets_) {
        std::uint64_t at = target.offset;
        for (int i = 0; i < messages_; ++i, at += bytes_) issue(slots.send + at, slots.receive + at, target);
      }
    });
    if (updates(kCall) && slots.receive_stride == 0 && !is_rewritten_) turn_ ^= kSecondOperand;
    slots.advance();
  }

 private:
  struct Target {
    int rank;
    std::uint64_t offset;
    MPI_Aint shift;
  };

  void issue(std::byte* send, std::byte* receive, const Target& target) const {
    const MPI_Aint there = reinterpret_cast<MPI_Aint>(kCall == Call::get ? send : receive) + target.shift;
    const int count = size_.count;
    MPI_Datatype type = size_.type;
    if constexpr (kCall == Call::put) {
      MPI_Put(send, count, type, target.rank, there, count, type, window_);
    } else if constexpr (kCall == Call::get) {
      MPI_Get(receive, count, type, target.rank, there, count, type, window_);
    } else if constexpr (kCall == Call::accumulate) {
      MPI_Accumulate(send + turn_, count, type, target.rank, there, count, type, op_, window_);
    } else if constexpr (kCall == Call::get_accumulate) {
      MPI_Get_accumulate(send + turn_, count, type, send + results_offset_, count, type, target.rank, there,
                         count, type, op_, window_);
    } else if constexpr (kCall == Call::fetch_and_op) {
      MPI_Fetch_and_op(send + turn_, send + results_offset_, type, target.rank, there, op_, window_);
    } else {
      // The other operand is what the last swap left, so every comparison succeeds.
      MPI_Compare_and_swap(send + turn_, send + (turn_ ^ kSecondOperand), send + results_offset_, type,
                           target.rank, there, window_);
    }
  }

  const Epochs& epochs_;
  MPI_Win window_;
  Count size_;
  MPI_Op op_;
  std::uint64_t bytes_;
  int messages_;
  std::uint64_t results_offset_;
  bool is_rewritten_;  // the target's place, before each operation
  std::uint64_t turn_ = 0;
  std::vector<Target> targets_;
};

template <Call kCall>
std::unique_ptr<Operation> timed_access(const Spec& spec, const Traffic& traffic, const TeamWindow& window,
                                        const Epochs& epochs) {
  return std::make_unique<TimedStep<AccessStep<kCall>>>(spec, traffic, window, epochs);
}

// By Call.
constexpr std::array kTimedAccesses{timed_access<Call::put>,          timed_access<Call::get>,
                                    timed_access<Call::accumulate>,   timed_access<Call::get_accumulate>,
                                    timed_access<Call::fetch_and_op>, timed_access<Call::compare_and_swap>};

// The timing loop, with what must happen outside the clock round it.
class WindowAccess final : public ExposingOperation {
 public:
  WindowAccess(Call call, Route route, const Spec& spec, Venue& venue)
      : spec_(spec),
        venue_(venue),
        traffic_(call, route, spec),
        is_busy_(route == Route::to_busy_target && traffic_.outgoing.empty()) {}

  Buffer& expose(Side side, Buffer& usual, std::uint64_t bytes) override {
    if (side != traffic_.exposed_side()) return usual;
    const TeamWindow& window = venue_.kept<TeamWindows>().of_at_least(bytes, spec_, usual);
    epochs_ = std::make_unique<Epochs>(traffic_, window.get(), venue_);
    loop_ = kTimedAccesses.at(static_cast<std::size_t>(traffic_.call))(spec_, traffic_, window, *epochs_);
    return window.buffer();
  }

  Tile content_after(std::uint64_t repeats, const Region& output) const override {
    return traffic_.content_after(repeats, output);
  }

  void time(Gate& gate, Slots& slots, std::uint64_t first_number, int batch, std::span<Timed> out) override {
    epochs_->enter();
    loop_->time(gate, slots, first_number, batch, out);
    while (is_busy_ && now() < out.back().begin + kBusyTime) std::this_thread::yield();
    epochs_->leave();
  }

 private:
  Spec spec_;
  Venue& venue_;
  Traffic traffic_;
  bool is_busy_;
  std::unique_ptr<Epochs> epochs_;
  std::unique_ptr<Operation> loop_;
};

}  // namespace

std::unique_ptr<Operation> make_access(Call call, Route route, const Spec& spec, Venue& venue) {
  return std::make_unique<WindowAccess>(call, route, spec, venue);
}

}  // namespace fabmark::rma

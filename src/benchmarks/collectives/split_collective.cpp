#include "benchmarks/collectives/split_collective.hpp"

#include <map>

#include "benchmarks/collectives/overlap.hpp"
#include "benchmarks/layers/staged_step.hpp"

namespace fabmark {
namespace {

class NonblockingCollective {
 public:
  NonblockingCollective(const Spec& spec, Venue& venue, const CollectiveForm& form)
      : operands_(form.operands(spec, venue)), post_(form.call) {}

  bool is_root(std::uint64_t number) const { return operands_.is_root(number); }
  void bind(const Slots& slots, std::uint64_t number, int /*batch*/) { operands_.aim(slots, number); }

  MPI_Request& start(const Slots& /*slots*/) {
    post_(operands_.arguments, &request_);
    return request_;
  }
  void conclude(const Slots& /*slots*/) {}

 private:
  Operands operands_;
  decltype(CollectiveForm::call) post_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

// A request is bound to its root and buffers: each root has its own, which is made anew when a buffer moves.
class PersistentCollective {
 public:
  PersistentCollective(const Spec& spec, Venue& venue, const CollectiveForm& form)
      : operands_(form.operands(spec, venue)), create_(form.call), channel_(venue.channel) {}

  bool is_root(std::uint64_t number) const { return operands_.is_root(number); }

  void bind(const Slots& slots, std::uint64_t number, int /*batch*/) {
    operands_.aim(slots, number);
    Bound& bound = by_root_[operands_.arguments.root];
    // All ranks make a request together, though a root's buffers may move when the others' do not.
    const bool moved = bound.send != slots.send || bound.receive != slots.receive;
    if (channel_.largest(moved ? 1 : 0) != 0) {
      bound = {slots.send, slots.receive};
      create_(operands_.arguments, &request_);
      bound.request = OwnedRequest(request_);
    }
    request_ = bound.request.get();
  }

  MPI_Request& start(const Slots& /*slots*/) {
    MPI_Start(&request_);
    return request_;
  }
  void conclude(const Slots& /*slots*/) {}

 private:
  using OwnedRequest = Owned<MPI_Request, MPI_Request_free>;

  struct Bound {
    const std::byte* send = nullptr;
    const std::byte* receive = nullptr;
    OwnedRequest request;
  };

  Operands operands_;
  decltype(CollectiveForm::call) create_;
  const Channel& channel_;
  std::map<int, Bound> by_root_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

// As Staged, with the copies before the start and after the wait.
template <class Split>
class StagedSplit {
 public:
  StagedSplit(const Spec& spec, Venue& venue, const CollectiveForm& form)
      : split_(spec, venue, form), staging_(spec, form.flow, venue.staging) {}

  bool is_root(std::uint64_t number) const { return split_.is_root(number); }

  void bind(const Slots& /*slots*/, std::uint64_t number, int batch) {
    as_root_ = is_root(number);
    split_.bind(staging_.twins(), number, batch);
  }

  MPI_Request& start(const Slots& slots) {
    staging_.copy_in(slots, as_root_);
    return split_.start(staging_.twins());
  }
  void conclude(const Slots& slots) { staging_.copy_out(slots, as_root_); }

 private:
  Split split_;
  Staging staging_;
  bool as_root_ = false;
};

template <class Split>
struct StartAndWait : Split {
  using Split::Split;

  void run(Slots& slots) {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know the call that starts it
    MPI_Wait(&this->start(slots), MPI_STATUS_IGNORE);
    this->conclude(slots);
    slots.advance();
  }
};

template <class Split>
std::unique_ptr<Operation> alone_or_overlapped(const CollectiveForm& form, const Spec& spec, Venue& venue) {
  if (overlaps(spec)) return std::make_unique<Overlapped<StartAndWait<Split>>>(spec, venue, form);
  return std::make_unique<TimedStep<StartAndWait<Split>>>(spec, venue, form);
}

template <class Split>
std::unique_ptr<Operation> direct_or_staged(const CollectiveForm& form, const Spec& spec, Venue& venue) {
  return needs_staging(spec) ? alone_or_overlapped<StagedSplit<Split>>(form, spec, venue)
                             : alone_or_overlapped<Split>(form, spec, venue);
}

}  // namespace

std::unique_ptr<Operation> make_split_collective(const CollectiveForm& form, const Spec& spec, Venue& venue) {
  return spec.mode == Mode::persistent ? direct_or_staged<PersistentCollective>(form, spec, venue)
                                       : direct_or_staged<NonblockingCollective>(form, spec, venue);
}

}  // namespace fabmark

#pragma once

#include "benchmarks/benchmark.hpp"

namespace fabmark {

inline bool needs_staging(const Spec& spec) { return spec.staged && is_on_device(spec.memory()); }

// A flow's copies between device buffers and their twins in pinned memory.
class Staging {
 public:
  Staging(const Spec& spec, Flow (*flow)(const Spec&, bool as_root), std::byte* area);

  const Slots& twins() const { return twins_; }
  void copy_in(const Slots& device, bool as_root) const;
  void copy_out(const Slots& device, bool as_root) const;

 private:
  std::array<Flow, 2> flows_;  // as another rank, and as root
  Slots twins_{};
};

// A collective on device buffers over an MPI that knows only host memory: copy in, call, copy out.
template <class Step>
class Staged {
 public:
  Staged(const Spec& spec, Venue& venue) : step_(spec, venue), staging_(spec, Step::flow, venue.staging) {}

  bool is_root(std::uint64_t number) const { return step_.is_root(number); }

  void aim(const Slots& /*slots*/, std::uint64_t number) {
    as_root_ = is_root(number);
    step_.aim(staging_.twins(), number);
  }

  void run(Slots& slots) {
    Slots twins = staging_.twins();
    staging_.copy_in(slots, as_root_);
    step_.run(twins);
    staging_.copy_out(slots, as_root_);
    slots.advance();
  }

 private:
  Step step_;
  Staging staging_;
  bool as_root_ = false;
};

}  // namespace fabmark

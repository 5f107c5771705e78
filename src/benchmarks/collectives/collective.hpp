#pragma once

#include <array>
#include <climits>

#include "benchmarks/collectives/overlap.hpp"
#include "benchmarks/collectives/shapes.hpp"
#include "benchmarks/collectives/split_collective.hpp"
#include "benchmarks/layers/staged_step.hpp"

// See cmake/Mpi.cmake.
#if defined(FABMARK_PERSISTENT_MPI)
#define FABMARK_PERSISTENT(Name) MPI_##Name##_init
#elif defined(FABMARK_PERSISTENT_MPIX)
#include <mpi-ext.h>
#define FABMARK_PERSISTENT(Name) MPIX_##Name##_init
#else
#define FABMARK_PERSISTENT(Name) nullptr
#endif

// FABMARK_CALLS(Bcast, Ibcast) stands for MPI_Bcast, MPI_Ibcast and MPI_Bcast_init.
#define FABMARK_CALLS(Name, NonblockingName) \
  EntryPoints<MPI_##Name, MPI_##NonblockingName, FABMARK_PERSISTENT(Name)> {}

// Turns a collective's shape, entry points and arguments into a benchmark in every mode.
namespace fabmark {

template <auto Blocking, auto Nonblocking, auto Persistent>
struct EntryPoints {};

// A non-blocking call takes the blocking one's arguments and a request; a persistent one an info too.
template <auto Entry, class Pass, class... Last>
void call_with(const Arguments& arguments, Last... last) {
  Pass{}([&](auto... first) { Entry(first..., last...); }, arguments);
}

template <auto Entry, class Pass>
void create_request(const Arguments& arguments, MPI_Request* request) {
  if constexpr (!std::is_null_pointer_v<decltype(Entry)>)
    call_with<Entry, Pass>(arguments, MPI_INFO_NULL, request);
}

template <class Shape, unsigned Traits>
Operands operands_of(const Spec& spec, Venue& venue) {
  if constexpr (requires { Shape::operands(spec, venue); }) {
    return Shape::operands(spec, venue);
  } else {
    Operands operands(spec, venue.comm, Shape::in_place);
    if ((Traits & (kCounted | kEqualShares)) != 0) operands.divide(Shape::blocks(spec));
    return operands;
  }
}

template <class Shape, unsigned Traits, auto Entry, class Pass>
class BlockingCollective {
 public:
  static constexpr auto flow = Shape::flow;

  BlockingCollective(const Spec& spec, Venue& venue) : operands_(operands_of<Shape, Traits>(spec, venue)) {}

  bool is_root(std::uint64_t number) const { return operands_.is_root(number); }
  void aim(const Slots& slots, std::uint64_t number) { operands_.aim(slots, number); }

  void run(Slots& slots) {
    call_with<Entry, Pass>(operands_.arguments);
    slots.advance();
  }

 private:
  Operands operands_;
};

template <class Shape, unsigned Traits>
std::string shape_obstacle(const Spec& spec) {
  if constexpr (requires { Shape::obstacle(spec, true); }) {
    return Shape::obstacle(spec, (Traits & kCounted) != 0);
  } else {
    // A predefined operator takes no derived type, so a reduction cannot count in larger units.
    if ((Traits & kReduces) != 0 && spec.elements() > INT_MAX) {
      return "more elements than a reduction's int count can hold; use a wider --datatype";
    }
    if ((Traits & kCounted) != 0 && !CountArrays::can_express(spec, Shape::blocks(spec))) {
      return "uneven counts beyond an int need a rounder size";
    }
    return "";
  }
}

template <class Shape, unsigned Traits, bool HasPersistent>
std::string collective_obstacle(const Spec& spec) {
  if (!HasPersistent && spec.mode == Mode::persistent)
    return "this MPI library has no persistent collectives";
  const std::string reason = overlap_obstacle(spec, spec.in_place && (Traits & kOverwrites) != 0);
  return reason.empty() ? shape_obstacle<Shape, Traits>(spec) : reason;
}

// `Pass` hands the blocking call's arguments to a function.
template <class Shape, unsigned MoreTraits = 0, auto Blocking, auto Nonblocking, auto Persistent, class Pass>
constexpr Benchmark collective(std::string_view name, std::string_view summary,
                               EntryPoints<Blocking, Nonblocking, Persistent> /*entries*/, Pass /*pass*/) {
  constexpr unsigned kTraits = kCollective | kEveryMode | Shape::traits | MoreTraits;
  const auto make = [](const Spec& spec, Venue& venue) {
    using Step = BlockingCollective<Shape, kTraits, Blocking, Pass>;
    if (spec.mode == Mode::blocking)
      return needs_staging(spec) ? make_timed<Staged<Step>>(spec, venue) : make_timed<Step>(spec, venue);
    CollectiveForm form{operands_of<Shape, kTraits>, Shape::flow, call_with<Nonblocking, Pass, MPI_Request*>};
    if (spec.mode == Mode::persistent) form.call = create_request<Persistent, Pass>;
    return make_split_collective(form, spec, venue);
  };
  return {.name = name,
          .summary = summary,
          .grouping = Grouping::everyone,
          .traits = kTraits,
          .accounting = Shape::accounting,
          .flow = Shape::flow,
          .make_operation = make,
          .obstacle = collective_obstacle<Shape, kTraits, !std::is_null_pointer_v<decltype(Persistent)>>,
          .axes = Shape::axes,
          .adjust = adjust_for_overlap};
}

}  // namespace fabmark

#include "benchmarks/collectives/operands.hpp"

namespace fabmark {

Operands::Operands(const Spec& spec, MPI_Comm comm, InPlace in_place)
    : spec_(spec), in_place_(in_place), size_(spec) {
  arguments.count = size_.count;
  arguments.type = size_.type;
  arguments.comm = comm;
  if (spec.op != nullptr) arguments.op = mpi_operator(spec.op->name);
}

void Operands::divide(const Blocks& blocks) {
  const auto arrays = std::make_shared<const CountArrays>(spec_, blocks);
  hold(arrays);
  arguments.count = arrays->counts[spec_.rank];
  arguments.type = arrays->type;
  arguments.counts = arrays->counts.data();
  arguments.offsets = arrays->offsets.data();
  arguments.w_counts = arrays->w_counts.data();
  arguments.w_offsets = arrays->w_offsets.data();
  arguments.w_types = arrays->w_types.data();
}

void Operands::aim(const Slots& slots, std::uint64_t number) {
  const bool in_place = spec_.in_place && (in_place_ == InPlace::send || is_root(number));
  arguments.send = in_place && in_place_ != InPlace::receive_at_root ? MPI_IN_PLACE : slots.send;
  arguments.receive = in_place && in_place_ == InPlace::receive_at_root ? MPI_IN_PLACE : slots.receive;
  arguments.root = spec_.root_of(number);
}

}  // namespace fabmark

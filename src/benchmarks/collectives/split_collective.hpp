#pragma once

#include "benchmarks/collectives/operands.hpp"

// The non-blocking and persistent modes of any collective, which are split into a start and a wait.
namespace fabmark {

struct CollectiveForm {
  Operands (*operands)(const Spec&, Venue&);
  Flow (*flow)(const Spec&, bool as_root);
  // Starts the collective in the non-blocking mode, and makes its request in the persistent one.
  void (*call)(const Arguments&, MPI_Request*);
};

std::unique_ptr<Operation> make_split_collective(const CollectiveForm& form, const Spec& spec, Venue& venue);

}  // namespace fabmark

#pragma once

#include <mpi.h>

#include <optional>

#include "comm/handles.hpp"
#include "python/hub.hpp"

// MPI's life in a Python process.
namespace fabmark::python {

// A new communicator for a hub, over the one with this Fortran handle, or the world. Unlike a copy, it is not
// ordered among the application's collectives, so ranks may come to it at different points of their programs.
// `purpose` keeps apart those that are made at the same time.
fabmark::Communicator communicator_for(std::optional<int> handle, int purpose);

// Keeps `hub` for the rest of the process, and closes it before MPI ends, whoever ends that.
void keep_until_finalize(std::unique_ptr<Hub> hub, int purpose);

template <class Kind, class... Arguments>
Kind* make_hub(std::optional<int> handle, int purpose, const Arguments&... arguments) {
  std::unique_ptr<Kind> hub = std::make_unique<Kind>(arguments...);
  Gil::lend_during([&] { hub->open(communicator_for(handle, purpose).get()); });
  Kind* const kept = hub.get();
  keep_until_finalize(std::move(hub), purpose);
  return kept;
}

void define_runtime(nb::module_& module);

}  // namespace fabmark::python

#pragma once

#include "python/gil.hpp"

namespace fabmark::python {

// Defines `acquire_cuda_memory`, which makes a device array safe to hand to MPI or UCX on the calling thread.
void define_cuda_driver(nb::module_& module);

}  // namespace fabmark::python

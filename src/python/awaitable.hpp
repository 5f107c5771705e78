#pragma once

#include "python/hub.hpp"

namespace fabmark::python {

// A Python object with the methods of a coroutine. It keeps `hub` for itself, so a hub is never destroyed.
nb::object make_awaitable(Hub& hub, std::unique_ptr<Awaited> awaited);

void define_awaitable(nb::module_& module);

}  // namespace fabmark::python

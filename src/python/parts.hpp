#pragma once

#include "python/gil.hpp"

// The parts of the module that nothing else uses.
namespace fabmark::python {

void define_port(nb::module_& module);
void define_post_office(nb::module_& module);
void define_command_line(nb::module_& module);

}  // namespace fabmark::python

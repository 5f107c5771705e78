#pragma once

#include <exception>

#include "python/gil.hpp"

namespace fabmark::python {

void set_python_error(const std::exception_ptr& error) noexcept;
void define_errors(nb::module_& module);

}  // namespace fabmark::python

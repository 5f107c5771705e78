#include "python/awaitable.hpp"
#include "python/errors.hpp"
#include "python/parts.hpp"
#include "python/runtime.hpp"

NB_MODULE(_native, module) {
  using namespace fabmark::python;
  // Hubs live as long as the process.
  nb::set_leak_warnings(false);
  define_errors(module);
  define_awaitable(module);
  define_runtime(module);
  define_port(module);
  define_post_office(module);
  define_command_line(module);
}

#include "python/errors.hpp"

#include "fabmark/message.hpp"

namespace fabmark::python {
namespace {

PyObject* communication_error = nullptr;
PyObject* too_long_error = nullptr;

void set_error_for(const coro::Error& error) {
  const coro::Failure failure = error.failure();
  PyErr_SetString(failure == coro::Failure::too_long      ? too_long_error
                  : failure == coro::Failure::bad_request ? PyExc_ValueError
                  : failure == coro::Failure::no_memory   ? PyExc_MemoryError
                                                          : communication_error,
                  error.what());
}

}  // namespace

void set_python_error(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (nb::python_error& raised) {
    raised.restore();
  } catch (const coro::Error& failed) {
    set_error_for(failed);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& other) {
    PyErr_SetString(PyExc_RuntimeError, other.what());
  }
}

void define_errors(nb::module_& module) {
  communication_error = PyErr_NewException("fabmark.aio.CommunicationError", PyExc_OSError, nullptr);
  too_long_error = PyErr_NewException("fabmark.aio.TooLongError", communication_error, nullptr);
  module.attr("CommunicationError") = nb::handle(communication_error);
  module.attr("TooLongError") = nb::handle(too_long_error);
  nb::register_exception_translator([](const std::exception_ptr& error, void* /*payload*/) {
    try {
      std::rethrow_exception(error);
    } catch (const coro::Error& failed) {
      set_error_for(failed);
    }
  });
}

}  // namespace fabmark::python

#include "python/view.hpp"

#include <nanobind/stl/pair.h>

#include <string_view>

namespace fabmark::python {
namespace {

// Whether a buffer format (PEP 3118) has an element that is a Python object or a typed pointer.
bool format_has_pointers(const char* format) {
  bool is_in_field_name = false;
  for (; format != nullptr && *format != '\0'; ++format) {
    if (*format == ':') is_in_field_name = !is_in_field_name;
    if (is_in_field_name) continue;
    // "Z" is the prefix of a complex number, and by itself ctypes' wide string.
    const bool is_wide_string = *format == 'Z' && !std::string_view("efdg").contains(format[1]);
    if (*format == 'O' || *format == '&' || *format == 'z' || *format == 'X' || is_wide_string) return true;
  }
  return false;
}

// NumPy exports no format for some dtypes, such as datetime64, StringDType and structures that contain them.
bool dtype_has_pointers(nb::handle object) {
  return nb::getattr(nb::getattr(object, "dtype", nb::none()), "hasobject", nb::none()).is(Py_True);
}

// The object whose memory a memoryview shows, or else `object`.
nb::handle get_exporter(nb::handle object) {
  while (PyMemoryView_Check(object.ptr()) && PyMemoryView_GET_BASE(object.ptr()) != nullptr)
    object = PyMemoryView_GET_BASE(object.ptr());
  return object;
}

bool has_pointers(nb::handle object) {
  if (PyBytes_CheckExact(object.ptr()) || PyByteArray_CheckExact(object.ptr())) return false;
  Py_buffer buffer{};
  if (PyObject_GetBuffer(object.ptr(), &buffer, PyBUF_FULL_RO) != 0) {
    PyErr_Clear();
    return dtype_has_pointers(object);
  }
  const bool result = format_has_pointers(buffer.format);
  PyBuffer_Release(&buffer);
  return result;
}

}  // namespace

View::View(nb::handle object, bool writable, nb::handle locate) {
  if (PyObject_CheckBuffer(object.ptr()) != 0) {
    const int flags = writable ? PyBUF_WRITABLE : PyBUF_SIMPLE;
    const bool has_format = PyObject_GetBuffer(object.ptr(), &buffer_, flags | PyBUF_ND | PyBUF_FORMAT) == 0;
    if (!has_format) PyErr_Clear();
    // A cast to bytes hides the exporter's format.
    if (has_format ? format_has_pointers(buffer_.format) ||
                         (PyMemoryView_Check(object.ptr()) && has_pointers(get_exporter(object)))
                   : dtype_has_pointers(object)) {
      if (has_format) PyBuffer_Release(&buffer_);
      PyErr_Format(
          PyExc_TypeError,
          "the %s holds Python objects or pointers, which are invalid in another process; serialize it "
          "first, for example with pickle",
          Py_TYPE(object.ptr())->tp_name);
      throw nb::python_error();
    }
    if (has_format || PyObject_GetBuffer(object.ptr(), &buffer_, flags) == 0) return;
    // CuPy's arrays have the slot, and refuse.
    nb::python_error refusal;
    if (!nb::hasattr(object, "__cuda_array_interface__")) throw std::move(refusal);
  }
  const auto [address, bytes] = nb::cast<std::pair<std::uintptr_t, Py_ssize_t>>(locate(object, writable));
  buffer_ = {.buf = reinterpret_cast<void*>(address), .len = bytes};
  on_device_ = nb::borrow(object);
}

bool View::is_immutable() const {
  return buffer_.obj != nullptr && PyBytes_CheckExact(get_exporter(buffer_.obj).ptr());
}

}  // namespace fabmark::python

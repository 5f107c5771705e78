#pragma once

#include "python/gil.hpp"

namespace fabmark::python {

// The memory of a Python object, held in place. Making and destroying it need the GIL.
class View {
 public:
  // `locate(object, writable)` gives the address and size of an object that has no buffer, or raises.
  // Raises TypeError for a buffer of Python objects or pointers.
  View(nb::handle object, bool writable, nb::handle locate);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() { PyBuffer_Release(&buffer_); }

  void* data() const { return buffer_.buf; }
  std::size_t size() const { return buffer_.len; }
  bool is_on_device() const { return on_device_.is_valid(); }
  // Whether the memory belongs to a `bytes` object. A read-only view of other memory can still change.
  bool is_immutable() const;

 private:
  Py_buffer buffer_{};
  nb::object on_device_;
};

}  // namespace fabmark::python

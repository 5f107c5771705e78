#include "python/awaitable.hpp"

#include <array>

#include "python/errors.hpp"

// Written against Python's own interface, because a C++ exception for each StopIteration would cost more than
// the message.
namespace fabmark::python {
namespace {

// After so long, a task whose operations all end at once gives way to the loop's others.
constexpr std::chrono::microseconds kLongestTurn{1000};
thread_local Clock::time_point turn_began;

struct Awaitable {
  PyObject base;
  Hub* hub;
  Awaited* awaited;  // owned; null once it has given its result or was called off
  bool gave_way;
};

PyTypeObject* awaitable_type = nullptr;

Awaitable& awaitable_in(PyObject* object) { return *reinterpret_cast<Awaitable*>(object); }

// What to yield to the task, or null with the result in `result`.
nb::object advance(Awaitable& self, nb::object& result) {
  if (self.awaited == nullptr) throw std::runtime_error("this operation has been awaited already");
  if (self.awaited->future) throw std::runtime_error("two tasks await one operation");
  if (const Clock::time_point now = Clock::now(); std::exchange(self.gave_way, false)) {
    turn_began = now;
  } else if (now - turn_began > kLongestTurn) {
    self.gave_way = true;
    return nb::none();
  }
  if (self.hub->finish_soon(*self.awaited)) {
    result = std::unique_ptr<Awaited>(std::exchange(self.awaited, nullptr))->result();
    return {};
  }
  self.gave_way = true;
  nb::object future = self.hub->park(*self.awaited);
  future.attr("_asyncio_future_blocking") = true;
  return future;
}

PySendResult send_to(PyObject* object, PyObject* /*value*/, PyObject** out) noexcept {
  *out = nullptr;
  try {
    nb::object result;
    nb::object yielded = advance(awaitable_in(object), result);
    const bool has_ended = !yielded;
    *out = (has_ended ? result : yielded).release().ptr();
    return has_ended ? PYGEN_RETURN : PYGEN_NEXT;
  } catch (...) {
    set_python_error(std::current_exception());
    return PYGEN_ERROR;
  }
}

PyObject* send_method(PyObject* object, PyObject* value) {
  PyObject* out = nullptr;
  if (send_to(object, value, &out) != PYGEN_RETURN) return out;
  const nb::object stop = nb::steal(PyObject_CallOneArg(PyExc_StopIteration, nb::steal(out).ptr()));
  if (stop) PyErr_SetObject(PyExc_StopIteration, stop.ptr());
  return nullptr;
}

PyObject* next_of(PyObject* object) { return send_method(object, Py_None); }

void call_off(Awaitable& self) noexcept {
  if (self.awaited == nullptr) return;
  const nb::error_scope pending_error;
  try {
    self.hub->drop(std::unique_ptr<Awaited>(std::exchange(self.awaited, nullptr)));
  } catch (...) {
    set_python_error(std::current_exception());
    PyErr_WriteUnraisable(nullptr);
  }
}

PyObject* close_method(PyObject* object, PyObject* /*unused*/) {
  call_off(awaitable_in(object));
  Py_RETURN_NONE;
}

PyObject* throw_method(PyObject* object, PyObject* arguments) {
  PyObject* kind = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  if (PyArg_UnpackTuple(arguments, "throw", 1, 3, &kind, &value, &traceback) == 0) return nullptr;
  call_off(awaitable_in(object));
  const bool is_instance = PyExceptionInstance_Check(kind) != 0;
  PyErr_SetObject(is_instance ? PyExceptionInstance_Class(kind) : kind, is_instance ? kind : value);
  return nullptr;
}

void deallocate(PyObject* object) {
  call_off(awaitable_in(object));
  PyObject_Free(object);
  Py_DECREF(awaitable_type);
}

}  // namespace

nb::object make_awaitable(Hub& hub, std::unique_ptr<Awaited> awaited) {
  Awaitable* const made = PyObject_New(Awaitable, awaitable_type);
  if (made == nullptr) {
    hub.drop(std::move(awaited));
    throw std::bad_alloc();
  }
  made->hub = &hub;
  made->awaited = awaited.release();
  made->gave_way = false;
  return nb::steal(&made->base);
}

void define_awaitable(nb::module_& module) {
  static std::array methods{PyMethodDef{"send", send_method, METH_O},
                            PyMethodDef{"throw", throw_method, METH_VARARGS},
                            PyMethodDef{"close", close_method, METH_NOARGS}, PyMethodDef{}};
  const auto slot = [](int id, auto* value) { return PyType_Slot{id, reinterpret_cast<void*>(value)}; };
  std::array slots{slot(Py_am_await, PyObject_SelfIter),
                   slot(Py_tp_iter, PyObject_SelfIter),
                   slot(Py_am_send, send_to),
                   slot(Py_tp_iternext, next_of),
                   slot(Py_tp_dealloc, deallocate),
                   slot(Py_tp_methods, methods.data()),
                   PyType_Slot{}};
  PyType_Spec spec{"fabmark._native.Operation", sizeof(Awaitable), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  PyObject* const type = PyType_FromSpec(&spec);
  if (type == nullptr) throw nb::python_error();
  awaitable_type = reinterpret_cast<PyTypeObject*>(type);
  module.attr("Operation") = nb::handle(type);
}

}  // namespace fabmark::python

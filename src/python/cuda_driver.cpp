#include "python/cuda_driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nanobind/stl/optional.h>

#include "fabmark/message.hpp"

namespace fabmark::python {
namespace {

// The driver is loaded at run time, and its few types are declared here, so that a build without the CUDA
// toolkit can still transfer device arrays.
using CudaContext = void*;
constexpr int kPointerContextAttribute = 1;  // CU_POINTER_ATTRIBUTE_CONTEXT
constexpr int kPointerDeviceAttribute = 9;   // CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL

template <class... Arguments>
class DriverFunction {
 public:
  explicit DriverFunction(const char* name) : name_(name) {
    void* const library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library != nullptr) function_ = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
    if (function_ == nullptr)
      throw coro::Error(coro::Failure::transport, fmt::format("cannot load {}: {}", name, dlerror()));
  }

  void operator()(Arguments... arguments) const {
    if (const int code = function_(arguments...); code != 0)
      throw coro::Error(coro::Failure::transport, fmt::format("{} returned CUDA error {}", name_, code));
  }

 private:
  const char* name_;
  int (*function_)(Arguments...) = nullptr;
};

struct CudaDriver {
  DriverFunction<void*, int, std::uintptr_t> get_pointer_attribute{"cuPointerGetAttribute"};
  DriverFunction<CudaContext*, int> retain_primary_context{"cuDevicePrimaryCtxRetain"};
  DriverFunction<CudaContext*> get_current_context{"cuCtxGetCurrent"};
  DriverFunction<CudaContext> set_current_context{"cuCtxSetCurrent"};
  DriverFunction<> synchronize_context{"cuCtxSynchronize"};
  DriverFunction<std::uintptr_t> synchronize_stream{"cuStreamSynchronize"};
};

CudaContext find_owning_context(const CudaDriver& driver, std::uintptr_t address) {
  CudaContext context = nullptr;
  driver.get_pointer_attribute(static_cast<void*>(&context), kPointerContextAttribute, address);
  if (context != nullptr) return context;
  // Stream-ordered pools and virtual memory mappings belong to a device, not to a context.
  int device = 0;
  driver.get_pointer_attribute(&device, kPointerDeviceAttribute, address);
  driver.retain_primary_context(&context, device);
  return context;
}

// Waits for `stream` in the context that owns `address`: for all its streams if `stream` is empty, and for
// none if it is 0. A thread without a context keeps that one for the transfer; any other keeps its own.
void acquire_cuda_memory(std::uintptr_t address, std::optional<std::uintptr_t> stream) {
  static const CudaDriver driver;
  CudaContext owner = find_owning_context(driver, address);
  CudaContext previous = nullptr;
  driver.get_current_context(&previous);
  if (previous != owner) driver.set_current_context(owner);
  if (stream != 0U)
    Gil::lend_during([&] { stream ? driver.synchronize_stream(*stream) : driver.synchronize_context(); });
  if (previous != owner && previous != nullptr) driver.set_current_context(previous);
}

}  // namespace

void define_cuda_driver(nb::module_& module) {
  module.def("acquire_cuda_memory", acquire_cuda_memory, nb::arg(), nb::arg().none());
}

}  // namespace fabmark::python

// libcuda.so.1 over host memory. As in the real driver, the current context belongs to a thread, stream
// handles are relative to it, and queued work runs only when its stream or context is synchronized.
#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

namespace {

constexpr int kInvalidContext = 201;
constexpr int kContextAttribute = 1;

struct QueuedFill {
  std::uintptr_t context;
  std::uintptr_t stream;
  void* address;
  std::size_t size;
  int value;
};

struct Owner {
  int device = 0;
  bool is_pool_memory = false;  // has no context
};

thread_local std::uintptr_t current_context = 0;
std::map<const void*, Owner> owners;
std::vector<QueuedFill> queued_fills;

std::uintptr_t get_primary_context(int device) { return 100 + device; }

int run_queued_fills(const std::uintptr_t* stream) {
  if (current_context == 0) return kInvalidContext;
  std::erase_if(queued_fills, [&](const QueuedFill& fill) {
    if (fill.context != current_context || (stream != nullptr && fill.stream != *stream)) return false;
    std::memset(fill.address, fill.value, fill.size);
    return true;
  });
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
extern "C" {

void queue_fake_fill(void* address, std::size_t size, int value, int device, std::uintptr_t stream,
                     bool is_pool_memory) {
  owners[address] = {device, is_pool_memory};
  queued_fills.push_back({get_primary_context(device), stream, address, size, value});
}

int cuPointerGetAttribute(void* value, int attribute, const void* address) {
  const Owner owner = owners[address];
  if (attribute == kContextAttribute) {
    *static_cast<std::uintptr_t*>(value) = owner.is_pool_memory ? 0 : get_primary_context(owner.device);
  } else {
    *static_cast<int*>(value) = owner.device;
  }
  return 0;
}

int cuDevicePrimaryCtxRetain(std::uintptr_t* context, int device) {
  *context = get_primary_context(device);
  return 0;
}

int cuCtxGetCurrent(std::uintptr_t* context) {
  *context = current_context;
  return 0;
}

int cuCtxSetCurrent(std::uintptr_t context) {
  current_context = context;
  return 0;
}

int cuCtxSynchronize() { return run_queued_fills(nullptr); }
int cuStreamSynchronize(std::uintptr_t stream) { return run_queued_fills(&stream); }
}
// NOLINTEND(readability-identifier-naming)

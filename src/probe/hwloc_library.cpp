#include "probe/hwloc_library.hpp"

#include <hwloc.h>

#include <string_view>

namespace fabmark {

static_assert(HWLOC_API_VERSION >= 0x20800 && HWLOC_API_VERSION < 0x30000,
              "fabmark needs the headers of hwloc 2.8 or a later 2.x; set HWLOC_INCLUDE_DIR");

HwlocLibrary::HwlocLibrary() {
  if (dlsym(RTLD_DEFAULT, "hwloc_topology_init") != nullptr) {
    handle_ = RTLD_DEFAULT;
    return;
  }
  for (const std::string_view path : {"libhwloc.so.15", FABMARK_HWLOC_PATH}) {
    if (void* const handle = path.empty() ? nullptr : dlopen(path.data(), RTLD_NOW | RTLD_LOCAL)) {
      handle_ = handle;
      return;
    }
  }
}

HwlocLibrary::~HwlocLibrary() {
  if (handle_ && *handle_ != RTLD_DEFAULT) dlclose(*handle_);
}

bool HwlocLibrary::is_usable() const {
  auto* const get_version = FABMARK_HWLOC(*this, hwloc_get_api_version);
  return get_version != nullptr && get_version() >= 0x20100 && get_version() < 0x30000;
}

}  // namespace fabmark

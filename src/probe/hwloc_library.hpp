#pragma once

#include <dlfcn.h>

#include <optional>

namespace fabmark {

// Access to hwloc 2 for the lifetime of this object, without linking it. If the MPI library has already put
// a copy into the global symbol scope, that copy is used: the internal calls of a second one would bind to
// it. Otherwise a copy is opened with local scope, and closed by the destructor.
class HwlocLibrary {
 public:
  HwlocLibrary();
  HwlocLibrary(const HwlocLibrary&) = delete;
  HwlocLibrary& operator=(const HwlocLibrary&) = delete;
  ~HwlocLibrary();

  // False if no copy was found, or its version is not 2.1 or a later 2.x.
  bool is_usable() const;

  // Null if the library has no function `name`.
  template <class Function>
  Function* find_function(const char* name) const {
    return handle_ ? reinterpret_cast<Function*>(dlsym(*handle_, name)) : nullptr;
  }

 private:
  std::optional<void*> handle_;  // RTLD_DEFAULT, which is null, for the global copy
};

// The function `name` of hwloc.h, from `library`.
#define FABMARK_HWLOC(library, name) ((library).find_function<decltype(name)>(#name))

}  // namespace fabmark

# hwloc is loaded at run time (src/probe/hwloc_library.hpp), so building needs only its headers. Linking it would
# override the MPI library's copy; Debian's static archive is not position-independent, and conda-forge has none.
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
add_library(fabmark_hwloc INTERFACE)
target_include_directories(fabmark_hwloc SYSTEM INTERFACE ${HWLOC_INCLUDE_DIR})

# The fallback for hosts where neither MPI nor the dynamic loader's search path provides the library.
find_library(HWLOC_LIBRARY NAMES libhwloc.so.15)
target_compile_definitions(fabmark_hwloc INTERFACE "FABMARK_HWLOC_PATH=\"$<$<BOOL:${HWLOC_LIBRARY}>:${HWLOC_LIBRARY}>\"")

# The library search path of every binary and module, in the build tree and installed.

# A build RPATH that CMake rewrites at installation is padded with empty entries, and the loader reads an empty entry
# as the current directory. Linking with the final RPATH needs no padding.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# CMAKE_INSTALL_RPATH_USE_LINK_PATH omits directories inside the source and build trees, where an MPI that was
# installed without root may be.
foreach(library IN LISTS MPI_C_LIBRARIES)
  cmake_path(IS_PREFIX CMAKE_SOURCE_DIR "${library}" NORMALIZE is_in_source_tree)
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${library}" NORMALIZE is_in_build_tree)
  if(is_in_source_tree OR is_in_build_tree)
    cmake_path(GET library PARENT_PATH library_directory)
    list(APPEND CMAKE_INSTALL_RPATH "${library_directory}")
  endif()
endforeach()

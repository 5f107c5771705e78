# Makes fabmark_gpu from the CUDA toolkit where there is one, and finds NCCL's header.

option(FABMARK_CUDA "Use the CUDA toolkit if it is found" ON)
if(FABMARK_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()

if(FABMARK_CUDA AND CMAKE_CUDA_COMPILER)
  # Machine code for every major architecture: a driver older than the toolkit cannot compile the toolkit's PTX.
  if(NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES all-major CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  # nvcc's host compiler is an older one, whose folder would give the linker an older C++ runtime.
  set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES ${CUDAToolkit_LIBRARY_DIR})
  add_library(fabmark_gpu STATIC src/gpu/cuda.cu)
  # nvcc has no C++23.
  set_target_properties(fabmark_gpu PROPERTIES CUDA_RUNTIME_LIBRARY Static CUDA_STANDARD 20)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_HOME PATH_SUFFIXES include)
else()
  add_library(fabmark_gpu STATIC src/gpu/absent.cpp)
  message(STATUS "Building without CUDA")
endif()
target_include_directories(fabmark_gpu PRIVATE src)

add_library(fabmark_nccl INTERFACE)
if(NCCL_INCLUDE_DIR)
  target_include_directories(fabmark_nccl SYSTEM INTERFACE ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(fabmark_nccl INTERFACE FABMARK_HAS_NCCL)
endif()

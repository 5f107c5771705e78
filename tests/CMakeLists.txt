# fabmark on a pretend GPU, whose memory the host cannot read.
add_executable(fabmark_on_pretend_gpu ../src/main/main.cpp support/pretend_gpu.cpp support/pretend_gpu_aware_mpi.cpp)
target_link_libraries(fabmark_on_pretend_gpu PRIVATE fabmark_engine -static-libstdc++ -static-libgcc)
set_target_properties(fabmark_on_pretend_gpu PROPERTIES ENABLE_EXPORTS ON)
if(NCCL_INCLUDE_DIR)
  add_library(nccl SHARED support/pretend_nccl.cpp)
  target_link_libraries(nccl PRIVATE fabmark_mpi fabmark_nccl -static-libstdc++ -static-libgcc)
  set_target_properties(nccl PROPERTIES SOVERSION 2)
endif()

# The GPU bundle needs only the targets above.
if(NOT FABMARK_TESTS)
  return()
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources} ../src/benchmarks/planning/teams.cpp ../src/cli/sources.cpp)
target_link_libraries(unit_tests PRIVATE fabmark_measure fabmark_gpu GTest::gmock_main rapidcheck)
target_compile_definitions(unit_tests PRIVATE FABMARK_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
# GCC takes joined sources for headers, and warns of their anonymous namespaces.
target_compile_options(unit_tests PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON)

# Preloaded into the ranks by the end-to-end tests.
add_library(faults MODULE support/faults.cpp)
target_link_libraries(faults PRIVATE fabmark_mpi ${CMAKE_DL_LIBS})
add_library(delay_every_call MODULE support/delay_every_call.cpp)
target_link_libraries(delay_every_call PRIVATE ${CMAKE_DL_LIBS})
add_library(known_overlap MODULE support/known_overlap.cpp)
target_link_libraries(known_overlap PRIVATE fabmark_mpi)
add_library(one_sided_faults MODULE support/one_sided_faults.cpp)
target_link_libraries(one_sided_faults PRIVATE fabmark_mpi)
add_library(receive_type_check MODULE support/receive_type_check.cpp)
target_link_libraries(receive_type_check PRIVATE fabmark_mpi)
add_library(says_gpu_aware MODULE support/says_gpu_aware.cpp)
add_library(fake_cuda_driver SHARED support/fake_cuda_driver.cpp)
set_target_properties(fake_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake-driver)
add_library(yield MODULE support/yield.cpp)
target_link_libraries(yield PRIVATE ${CMAKE_DL_LIBS})
add_library(datagram_faults MODULE support/datagram_faults.cpp)
target_include_directories(datagram_faults PRIVATE ../src)
target_link_libraries(datagram_faults PRIVATE ${CMAKE_DL_LIBS})

add_executable(refuse_single_copy support/refuse_single_copy.cpp)

add_executable(coro_check coro/coro_check.cpp)
target_link_libraries(coro_check PRIVATE fabmark::coro)

# mpi4py's wheel wants MPICH under a name that Debian does not give it.
if(MPI_mpich_LIBRARY)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mpich-abi)
  file(CREATE_LINK ${MPI_mpich_LIBRARY} ${CMAKE_CURRENT_BINARY_DIR}/mpich-abi/libmpi.so.12 SYMBOLIC)
endif()

set(CMAKE_CXX_VISIBILITY_PRESET hidden)

function(sources_in variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# The styles and the script of the reports go into the program.
foreach(asset figure.css page.css page.js)
  string(MAKE_C_IDENTIFIER ${asset} variable)
  file(READ render/assets/${asset} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS render/assets/${asset})
endforeach()
configure_file(render/assets/assets.cpp.in assets.cpp @ONLY)

# The lower half: nothing in it needs MPI.
sources_in(core_sources model stats formats analysis render system)
add_library(fabmark_core STATIC ${core_sources} ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
target_include_directories(fabmark_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fabmark_core PUBLIC fabmark_headers)
# At -O3, GCC sees an overrun that is not there in fmt 9.
target_compile_options(fabmark_core PRIVATE "$<$<CONFIG:Release>:-O3;-Wno-array-bounds>")

# The commands that need no MPI.
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(fabmark_commands STATIC ${command_sources})
target_link_libraries(fabmark_commands PUBLIC fabmark_core Threads::Threads)
target_compile_definitions(fabmark_commands PUBLIC FABMARK_VERSION="${PROJECT_VERSION}")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT FABMARK_MPI)
  add_executable(fabmark main/without_mpi.cpp)
  target_link_libraries(fabmark PRIVATE fabmark_commands)
  return()
endif()

# The coroutine library. UCX is loaded at run time, so building needs only its headers.
add_library(fabmark_coro STATIC coro/bounce_buffers.cpp coro/communicator.cpp coro/doorbell.cpp coro/finalize.cpp
  coro/message.cpp coro/mpi.cpp)
add_library(fabmark::coro ALIAS fabmark_coro)
target_include_directories(fabmark_coro PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(fabmark_coro PUBLIC cxx_std_23)
target_link_libraries(fabmark_coro PUBLIC fabmark_mpi PRIVATE ${CMAKE_DL_LIBS})
option(FABMARK_UCX "Use UCX's headers if they are found" ON)
find_path(UCX_INCLUDE_DIR ucp/api/ucp.h)
if(FABMARK_UCX AND UCX_INCLUDE_DIR)
  target_sources(fabmark_coro PRIVATE coro/ucx.cpp)
  target_include_directories(fabmark_coro SYSTEM PUBLIC ${UCX_INCLUDE_DIR})
  target_compile_definitions(fabmark_coro PUBLIC FABMARK_HAS_UCX)
endif()

sources_in(measure_sources memory comm probe measure)
add_library(fabmark_measure STATIC ${measure_sources})
target_link_libraries(fabmark_measure PUBLIC fabmark_core fabmark_coro fabmark_nccl Threads::Threads
  PRIVATE fabmark_hwloc rt ${CMAKE_DL_LIBS})

sources_in(engine_sources benchmarks cli/run cli/stand_in)
add_library(fabmark_engine STATIC ${engine_sources})
target_link_libraries(fabmark_engine PUBLIC fabmark_measure fabmark_commands)
target_compile_definitions(fabmark_engine PRIVATE FABMARK_MPIEXEC="${MPIEXEC_EXECUTABLE}"
  ${persistent_collectives} $<$<BOOL:${FABMARK_HAS_PARTITIONED}>:FABMARK_HAS_PARTITIONED>)

add_executable(fabmark main/main.cpp)
target_link_libraries(fabmark PRIVATE fabmark_engine fabmark_gpu)

# Finds MPI's C interface, and the launcher that belongs to it.

# FindMPI takes the first mpiexec on PATH, which may be another library's. The right one lies beside the compiler
# wrapper and has its suffix.
if(MPI_C_COMPILER AND NOT MPIEXEC_EXECUTABLE)
  find_program(wrapper NAMES ${MPI_C_COMPILER} NO_CACHE REQUIRED)
  cmake_path(GET wrapper PARENT_PATH wrapper_folder)
  cmake_path(GET wrapper EXTENSION wrapper_suffix)
  find_program(MPIEXEC_EXECUTABLE NAMES mpirun${wrapper_suffix} mpiexec${wrapper_suffix} PATHS ${wrapper_folder}
               NO_DEFAULT_PATH)
endif()
find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(FATAL_ERROR "No MPI was found. Name its compiler with -DMPI_C_COMPILER, "
                      "or build only the commands that read results with -DFABMARK_MPI=OFF.")
endif()

add_library(fabmark_mpi INTERFACE)
target_link_libraries(fabmark_mpi INTERFACE MPI::MPI_C)
target_compile_definitions(fabmark_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(MPI_Psend_init mpi.h FABMARK_HAS_PARTITIONED)
unset(CMAKE_REQUIRED_LIBRARIES)

# Persistent collectives are found by linking, since Open MPI 5 has them but says that it is MPI 3.1. Open MPI 4 has
# them as an extension.
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
set(CMAKE_REQUIRED_DEFINITIONS -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
set(init_arguments "(MPI_COMM_WORLD, MPI_INFO_NULL, nullptr)")
check_cxx_source_compiles("#include <mpi.h>\nint main() { MPI_Barrier_init${init_arguments}; }" FABMARK_PERSISTENT_MPI)
if(FABMARK_PERSISTENT_MPI)
  set(persistent_collectives FABMARK_PERSISTENT_MPI)
else()
  check_cxx_source_compiles("#include <mpi.h>\n#include <mpi-ext.h>\nint main() { MPIX_Barrier_init${init_arguments}; }"
                            FABMARK_PERSISTENT_MPIX)
  if(FABMARK_PERSISTENT_MPIX)
    set(persistent_collectives FABMARK_PERSISTENT_MPIX)
  endif()
endif()
cmake_pop_check_state()

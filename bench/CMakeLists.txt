add_executable(bare_loop bare_loop.cpp)
target_link_libraries(bare_loop PRIVATE fabmark_engine fabmark_gpu)

add_library(engine_cost MODULE engine_cost.cpp)
target_link_libraries(engine_cost PRIVATE fabmark_mpi ${CMAKE_DL_LIBS})

add_executable(gpu_check gpu_check.cpp)
target_link_libraries(gpu_check PRIVATE fabmark_engine fabmark_gpu -static-libstdc++ -static-libgcc)

add_executable(read_time read_time.cpp)
target_link_libraries(read_time PRIVATE fabmark_core)

add_executable(coroutine_cost EXCLUDE_FROM_ALL coroutine_cost.cpp)
target_link_libraries(coroutine_cost PRIVATE fabmark_core fabmark::coro)

if(FABMARK_CUDA AND CMAKE_CUDA_COMPILER)
  add_executable(bare_copy_loop bare_copy_loop.cu)
  set_target_properties(bare_copy_loop PROPERTIES CUDA_RUNTIME_LIBRARY Static CUDA_STANDARD 20)
  target_link_options(bare_copy_loop PRIVATE -static-libstdc++ -static-libgcc)
endif()

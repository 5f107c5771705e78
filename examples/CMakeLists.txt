# Also builds alone, against an installed fabmark.
cmake_minimum_required(VERSION 4.4)
project(fabmark_examples LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(fabmark REQUIRED)
endif()

add_executable(ring ring.cpp)
target_link_libraries(ring PRIVATE fabmark::coro)

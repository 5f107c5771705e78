# These libraries are used as headers alone, so a copied folder on CMAKE_PREFIX_PATH serves as well as a package.
add_library(fabmark_headers INTERFACE)
foreach(header fmt/format.h CLI/CLI.hpp nlohmann/json.hpp boost/math/distributions/binomial.hpp)
  string(REGEX MATCH "^[^/]+" library ${header})
  find_path(${library}_INCLUDE_DIR ${header} REQUIRED)
  target_include_directories(fabmark_headers SYSTEM INTERFACE ${${library}_INCLUDE_DIR})
endforeach()
target_compile_definitions(fabmark_headers INTERFACE FMT_HEADER_ONLY)

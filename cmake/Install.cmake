# What `cmake --install` and CPack put into a tree. Nothing in it names the tree's own place.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS fabmark)

if(MPI_C_FOUND)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fabmark)
  set_target_properties(fabmark_coro PROPERTIES EXPORT_NAME coro)
  set_target_properties(fabmark_mpi PROPERTIES EXPORT_NAME mpi)
  install(TARGETS fabmark_coro fabmark_mpi EXPORT fabmark INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/fabmark TYPE INCLUDE)
  install(EXPORT fabmark NAMESPACE fabmark:: FILE fabmark-targets.cmake DESTINATION ${package_folder})
  configure_file(cmake/fabmark-config.cmake.in fabmark-config.cmake @ONLY)
  write_basic_package_version_file(fabmark-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${PROJECT_BINARY_DIR}/fabmark-config.cmake ${PROJECT_BINARY_DIR}/fabmark-config-version.cmake
          DESTINATION ${package_folder})
endif()

install(FILES packaging/fabmark.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME fabmark)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "measures MPI, UCX and GPU communication, and says whether it changed")
set(CPACK_PACKAGE_DESCRIPTION "It does the job of the OSU Micro-Benchmarks and the Intel MPI Benchmarks.")
set(CPACK_PACKAGE_CONTACT "The fabmark project" CACHE STRING "The maintainer that a .deb names")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)

# The installed package, and CPack's archive of it.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gridstride)

# Installs a program or a library, which finds gridstride relative to itself and a shared Kokkos where it was.
function(gridstride_install target folder)
  file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  if(Kokkos_DIR)
    # Named, since CMake leaves out a folder under the source tree, which is where the scripts unpack Kokkos.
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:Kokkos::kokkoscore>)
  endif()
  install(TARGETS ${target} ${ARGN})
endfunction()

gridstride_install(gridstride ${CMAKE_INSTALL_FULL_LIBDIR} EXPORT gridstride INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
list(TRANSFORM gridstride_include_folders APPEND / OUTPUT_VARIABLE headers)
install(DIRECTORY ${headers} TYPE INCLUDE)
install(EXPORT gridstride NAMESPACE gridstride:: FILE gridstrideTargets.cmake DESTINATION ${package_folder})

# Exported apart, so that only an application that asks for it needs MPI.
if(TARGET gridstride_mpi)
  gridstride_install(gridstride_mpi ${CMAKE_INSTALL_FULL_LIBDIR} EXPORT gridstride_mpi)
  install(DIRECTORY backends/mpi/include/ TYPE INCLUDE)
  install(EXPORT gridstride_mpi NAMESPACE gridstride:: FILE gridstrideMpiTargets.cmake DESTINATION ${package_folder})
endif()

if(TARGET gridstride_program)
  gridstride_install(gridstride_program ${CMAKE_INSTALL_FULL_BINDIR})
  if(PROJECT_IS_TOP_LEVEL AND NOT BUILD_SHARED_LIBS)
    # The scripts run it from the build tree, where CMake would pad its search path with entries that mean the working folder.
    set_property(TARGET gridstride_program PROPERTY BUILD_WITH_INSTALL_RPATH ON)
  endif()
endif()

configure_file(cmake/gridstrideConfig.cmake.in package/gridstrideConfig.cmake @ONLY)
write_basic_package_version_file(package/gridstrideConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})

set(manual_folder ${CMAKE_INSTALL_DATADIR}/doc/gridstride)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${manual_folder})
install(DIRECTORY docs DESTINATION ${manual_folder})
install(DIRECTORY examples DESTINATION ${manual_folder} PATTERN build EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  # The name says what the binaries need: the instruction set, and the Kokkos that they were compiled against.
  set(needs ${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR} ${GRIDSTRIDE_CPU_ARCH} kokkos${Kokkos_VERSION} ${Kokkos_DEVICES})
  list(JOIN needs - needs)
  string(TOLOWER ${needs} CPACK_SYSTEM_NAME)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()

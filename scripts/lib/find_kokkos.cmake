# Prints the folder of the CMake files of the first recent enough Kokkos, or nothing. Run with cmake -P.
# With Kokkos_ROOT set it looks only there; otherwise wherever find_package does, and then in FALLBACK.
cmake_minimum_required(VERSION 4.4)

# Script mode knows no compiler, so the layouts lib64/ and lib/ARCH/ are named here.
file(GLOB multiarch RELATIVE /usr/lib /usr/lib/*-linux-gnu*)
list(TRANSFORM multiarch PREPEND lib/)
list(TRANSFORM multiarch APPEND /cmake/Kokkos)
set(layouts lib64/cmake/Kokkos ${multiarch})

if("$ENV{Kokkos_ROOT}" STREQUAL "")
  set(places PATHS /usr/local /usr "${FALLBACK}")
else()
  get_filename_component(root "$ENV{Kokkos_ROOT}" ABSOLUTE)
  set(places PATHS "${root}" NO_DEFAULT_PATH)
endif()

# Asking for a version that does not exist lists every candidate and loads none, which would need a compiler.
find_package(Kokkos 9999 EXACT CONFIG QUIET ${places} PATH_SUFFIXES ${layouts})
foreach(config version IN ZIP_LISTS Kokkos_CONSIDERED_CONFIGS Kokkos_CONSIDERED_VERSIONS)
  if(version VERSION_GREATER_EQUAL 4.7.1)
    get_filename_component(folder "${config}" DIRECTORY)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${folder}")
    break()
  endif()
endforeach()

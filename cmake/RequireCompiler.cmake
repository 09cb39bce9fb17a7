# Refuses a GCC that is too old. nvcc does not take the latest, so a CUDA build may have an earlier one.

if(Kokkos_ENABLE_CUDA)
  set(oldest_gcc 12)
else()
  set(oldest_gcc 16)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "This build needs GCC ${oldest_gcc} or newer, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name another in CXX, and configure again with --fresh.")
endif()

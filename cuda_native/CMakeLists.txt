# The hand-written kernels. They need no Kokkos, so this folder also builds on its own.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.25)
  project(gridstride_native LANGUAGES CXX CUDA)
  include(../cmake/CompileOptions.cmake)
endif()

add_library(gridstride_native OBJECT
  src/architecture.cu
  src/axis.cu
  src/distances.cu
  src/gemm.cu
  src/gram.cu
  src/pair_reduce.cu
  src/paths.cu
  src/row_angles.cu
  src/row_distance.cu
  src/segments.cu
  src/semiring_rows.cu
  src/semirings.cu
  src/sort.cu
  src/stream.cu
  src/weighted_distances.cu
  src/weighted_rows.cu)
target_include_directories(gridstride_native PRIVATE include ../core/include)
gridstride_compile_options(gridstride_native)

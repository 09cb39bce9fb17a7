# The hand-written kernels. They need no Kokkos, so this folder also builds on its own.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 4.4)
  project(gridstride_native LANGUAGES CXX CUDA)
  include(../cmake/CompileOptions.cmake)
endif()

add_library(gridstride_native OBJECT
  src/architecture.cu
  src/axis.cu
  src/bins.cu
  src/distances.cu
  src/gemm.cu
  src/gram.cu
  src/neighbours.cu
  src/pair_reduce.cu
  src/paths.cu
  src/points.cu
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
gridstride_library_options(gridstride_native)

# Hopper's tensor-core instructions exist for sm_90a alone, whatever the rest is built for. No other GPU launches them.
add_library(gridstride_tensor OBJECT src/tensor/distances.cu src/tensor/filter.cu src/tensor/product.cu)
set_target_properties(gridstride_tensor PROPERTIES CUDA_ARCHITECTURES OFF)
target_compile_options(gridstride_tensor PRIVATE -gencode=arch=compute_90a,code=sm_90a)
target_include_directories(gridstride_tensor PRIVATE include ../core/include)
gridstride_library_options(gridstride_tensor)

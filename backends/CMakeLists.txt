add_library(gridstride $<TARGET_OBJECTS:gridstride_core>)
add_library(gridstride::gridstride ALIAS gridstride)
set(include_directories
  ${PROJECT_SOURCE_DIR}/core/include
  ${CMAKE_CURRENT_SOURCE_DIR}/common/include
  ${CMAKE_CURRENT_SOURCE_DIR}/openmp/include
  ${CMAKE_CURRENT_SOURCE_DIR}/cuda/include
  ${PROJECT_SOURCE_DIR}/cuda_native/include)
target_include_directories(gridstride PUBLIC ${include_directories})
target_compile_features(gridstride PUBLIC cxx_std_20)
target_link_libraries(gridstride PUBLIC Kokkos::kokkos PRIVATE ${CMAKE_DL_LIBS})
gridstride_library_options(gridstride)

# Compiles the built-in operations for one execution space.
function(gridstride_precompile name space)
  set(sources axis distances gemm gram labels moments neighbours pair_reduce paths row_angles row_distance segments semiring_rows semirings
    stream weighted_distances weighted_rows)
  list(TRANSFORM sources REPLACE "(.+)" "common/src/\\1.cpp")
  add_library(${name} OBJECT ${sources})
  target_compile_definitions(${name} PRIVATE GRIDSTRIDE_SPACE=${space})
  target_include_directories(${name} PRIVATE ${include_directories})
  target_link_libraries(${name} PRIVATE Kokkos::kokkos)
  gridstride_library_options(${name})
  target_sources(gridstride PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

gridstride_precompile(gridstride_host Kokkos::DefaultHostExecutionSpace)
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  gridstride_precompile(gridstride_device Kokkos::DefaultExecutionSpace)
endif()
if(Kokkos_ENABLE_CUDA)
  target_sources(gridstride PRIVATE cuda/src/cublas.cpp cuda/src/instance.cpp $<TARGET_OBJECTS:gridstride_native>
    $<TARGET_OBJECTS:gridstride_tensor>)
  target_link_libraries(gridstride PRIVATE CUDA::cublas)
endif()

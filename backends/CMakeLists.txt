add_library(gridstride $<TARGET_OBJECTS:gridstride_core>)
add_library(gridstride::gridstride ALIAS gridstride)
target_include_directories(gridstride INTERFACE "$<BUILD_INTERFACE:${gridstride_include_folders}>")
target_compile_features(gridstride INTERFACE cxx_std_20)
target_link_libraries(gridstride PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(gridstride PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# A process must hold one Kokkos, so a shared gridstride leaves a static one for the application to link.
get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
if(kokkos_type STREQUAL STATIC_LIBRARY)
  target_link_libraries(gridstride INTERFACE Kokkos::kokkos)
else()
  target_link_libraries(gridstride PUBLIC Kokkos::kokkos)
endif()

# Compiles the built-in operations for one execution space.
function(gridstride_precompile name space)
  set(sources axis context distances gemm gram labels moments neighbours pair_reduce paths row_angles row_distance
    segments semiring_rows semirings stream weighted_distances weighted_rows)
  list(TRANSFORM sources REPLACE "(.+)" "common/src/\\1.cpp")
  add_library(${name} OBJECT ${sources})
  target_compile_definitions(${name} PRIVATE GRIDSTRIDE_SPACE=${space})
  target_include_directories(${name} PRIVATE ${gridstride_include_folders})
  target_link_libraries(${name} PRIVATE Kokkos::kokkos)
  gridstride_library_options(${name})
  target_sources(gridstride PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

gridstride_precompile(gridstride_host Kokkos::DefaultHostExecutionSpace)
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  gridstride_precompile(gridstride_device Kokkos::DefaultExecutionSpace)
endif()
if(Kokkos_ENABLE_CUDA)
  target_sources(gridstride_device PRIVATE cuda/src/cublas.cpp cuda/src/instance.cpp)
  target_link_libraries(gridstride_device PRIVATE CUDA::cublas)
  target_sources(gridstride PRIVATE $<TARGET_OBJECTS:gridstride_native> $<TARGET_OBJECTS:gridstride_tensor>)
  target_link_libraries(gridstride PRIVATE CUDA::cublas CUDA::cudart)
endif()

# An application of gridstride. This folder builds on its own, wherever it is copied.
cmake_minimum_required(VERSION 4.4)
project(gridstride_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # Kokkos's nvcc_wrapper cannot.
  set(GRIDSTRIDE_GIT_URL "" CACHE STRING "A repository to build gridstride from; empty takes an installed one")
  set(GRIDSTRIDE_GIT_TAG main CACHE STRING "The branch, tag or commit to take from it")
  if(GRIDSTRIDE_GIT_URL)
    find_package(Kokkos REQUIRED)
    include(FetchContent)
    FetchContent_Declare(gridstride GIT_REPOSITORY ${GRIDSTRIDE_GIT_URL} GIT_TAG ${GRIDSTRIDE_GIT_TAG})
    FetchContent_MakeAvailable(gridstride)
  else()
    find_package(gridstride 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)
  endif()
  if(Kokkos_COMPILE_LANGUAGE STREQUAL CUDA)
    set(CMAKE_CUDA_ARCHITECTURES ${Kokkos_CUDA_ARCHITECTURES})
    set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
    enable_language(CUDA)
  endif()
  enable_testing()
endif()

# Builds NAME.cpp, and tests that it prints expected/NAME.txt. Further arguments are a command that starts it.
function(add_example name library)
  add_executable(example_${name} ${name}.cpp)
  set_source_files_properties(${name}.cpp PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  target_link_libraries(example_${name} PRIVATE ${library})
  if(NOT PROJECT_IS_TOP_LEVEL)
    gridstride_compile_options(example_${name})
  endif()
  set(run ${ARGN} $<TARGET_FILE:example_${name}>)
  add_test(NAME example.${name} COMMAND ${CMAKE_COMMAND} "-DRUN=${run}"
    -DEXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/expected/${name}.txt -P ${CMAKE_CURRENT_SOURCE_DIR}/check_output.cmake)
  # Tests may share their cores, so idle threads must not spin.
  set_tests_properties(example.${name} PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
endfunction()

foreach(name first kmeans pca periodic route)
  add_example(${name} gridstride::gridstride)
endforeach()

if(TARGET gridstride::mpi)
  add_example(cholesky_qr gridstride::mpi ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS})
  # Open MPI must be told that it may run as root, as in a container, and with more ranks than cores.
  set_property(TEST example.cholesky_qr APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
endif()

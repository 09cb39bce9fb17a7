find_package(GTest 1.12 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

# The tests see the library through run-time descriptions (calls/ and support/session.hpp), so they compile once for all
# backends and types, and without Kokkos or a device compiler.
add_library(gridstride_test_cases OBJECT
  main.cpp
  calls/irregular_samples.cpp
  calls/samples.cpp
  support/array.cpp
  support/fixture.cpp
  support/hard_data.cpp
  support/layout.cpp
  support/placed.cpp
  support/reference.cpp
  support/reference_files.cpp
  support/reference_moments.cpp
  support/reference_pairs.cpp
  application_test.cpp
  covariance_test.cpp
  distance_fixture.cpp
  elementwise_test.cpp
  embedding_test.cpp
  expanded_test.cpp
  gemm_test.cpp
  gram_test.cpp
  graph_test.cpp
  group_reduce_test.cpp
  growth_test.cpp
  hard_distances_test.cpp
  hard_rows_test.cpp
  knn_filter_test.cpp
  knn_test.cpp
  large_test.cpp
  map_test.cpp
  neighbour_fixture.cpp
  nist_test.cpp
  pairwise_distance_test.cpp
  pairwise_reduce_test.cpp
  property/distances_test.cpp
  property/draw.cpp
  property/products_test.cpp
  property/property.cpp
  property/rapidcheck.cpp
  property/rows_test.cpp
  property/stream_test.cpp
  published_pairs_test.cpp
  reduce_axis_test.cpp
  reduce_test.cpp
  row_distance_test.cpp
  segment_reduce_test.cpp
  semiring_test.cpp
  shortest_paths_test.cpp
  stepper_test.cpp
  team_test.cpp
  tensor_test.cpp
  workspace_test.cpp)
target_include_directories(gridstride_test_cases PUBLIC .)
target_link_libraries(gridstride_test_cases PUBLIC GTest::gtest Threads::Threads PRIVATE gridstride_core rapidcheck)
# RapidCheck's templates use std::aligned_storage, which C++23 deprecates.
set_source_files_properties(property/rapidcheck.cpp PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)

# Only these files include Kokkos.
add_executable(gridstride_tests
  calls/calls.cpp
  calls/distance_calls.cpp
  calls/gram_calls.cpp
  calls/neighbour_calls.cpp
  calls/pair_reduce_calls.cpp
  calls/ragged_calls.cpp
  calls/semiring_calls.cpp
  calls/user_calls.cpp
  calls/user_distance_calls.cpp
  calls/user_pair_reduce_calls.cpp
  calls/user_ragged_calls.cpp
  calls/user_semiring_calls.cpp
  support/application.cpp
  support/session.cpp
  views_test.cpp)
target_link_libraries(gridstride_tests PRIVATE gridstride_test_cases gridstride::gridstride)

foreach(target gridstride_test_cases gridstride_tests)
  gridstride_compile_options(${target})
  # Higher levels take longer to compile than they save.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endforeach()

add_subdirectory(planning)

function(gridstride_add_library_test name filter)
  add_test(NAME ${name} COMMAND gridstride_tests --gtest_brief=1 --gtest_filter=${filter})
  # Thousands of tiny launches crawl on a busy machine if idle threads spin.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
endfunction()

gridstride_add_library_test(library.cpu "-Large*:*Cuda*")
if(Kokkos_ENABLE_CUDA)
  gridstride_add_library_test(library.cuda "*Cuda*-Large*")
endif()
gridstride_add_library_test(library.large "Large*")
set_tests_properties(library.large PROPERTIES LABELS large RUN_SERIAL ON)

if(NOT Kokkos_ENABLE_CUDA)
  add_library(gridstride_memory_space OBJECT compile_errors/memory_space.cpp)
  target_link_libraries(gridstride_memory_space PRIVATE gridstride::gridstride)
  gridstride_compile_options(gridstride_memory_space)
endif()

# Tests that compile_errors/NAME.cpp gets one error, which holds `message`.
function(gridstride_add_compile_error_test name message)
  add_library(gridstride_${name} OBJECT EXCLUDE_FROM_ALL compile_errors/${name}.cpp)
  target_link_libraries(gridstride_${name} PRIVATE gridstride::gridstride)
  gridstride_compile_options(gridstride_${name} ${ARGN})
  # Linters must not try to compile it.
  set_target_properties(gridstride_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME library.${name}
    COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --config $<CONFIG> --target gridstride_${name})
  set_tests_properties(library.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "error: [^\n]*gridstride: ${message}"
    FAIL_REGULAR_EXPRESSION "error: .*error: "
    ENVIRONMENT LC_ALL=C
    RUN_SERIAL ON)
endfunction()

gridstride_add_compile_error_test(malformed_metric "a metric or semiring needs")
gridstride_add_compile_error_test(finite_math "this call compiles a kernel that needs infinity" -ffinite-math-only -w)

add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(tuning)
if(GRIDSTRIDE_ENABLE_MPI)
  add_subdirectory(mpi)
endif()
foreach(part io program report)
  if(GRIDSTRIDE_BUILD_PROGRAM AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

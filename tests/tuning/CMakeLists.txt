# Only context_test.cpp includes Kokkos.
add_library(gridstride_tuning_cases OBJECT plans_file_test.cpp search_test.cpp)
target_link_libraries(gridstride_tuning_cases PUBLIC GTest::gmock Threads::Threads PRIVATE gridstride_core)

add_executable(gridstride_tuning_tests context_test.cpp)
target_link_libraries(gridstride_tuning_tests PRIVATE gridstride_tuning_cases gridstride::gridstride)
# The tests look for the stored file beside themselves.
set_target_properties(gridstride_tuning_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
configure_file(plans_v1.json ${PROJECT_BINARY_DIR}/bin/plans_v1.json COPYONLY)

foreach(target gridstride_tuning_cases gridstride_tuning_tests)
  gridstride_compile_options(${target})
  target_compile_options(${target} PRIVATE -O0)
endforeach()

add_test(NAME tuning COMMAND gridstride_tuning_tests --gtest_brief=1)
set_tests_properties(tuning PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")

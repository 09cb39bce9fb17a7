find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

# The real program around a library that gets things wrong.
add_executable(gridstride_faulty_program faulty_program.cpp)
gridstride_compile_options(gridstride_faulty_program)
target_link_libraries(gridstride_faulty_program PRIVATE gridstride_harness gridstride::gridstride)

add_executable(gridstride_program_tests check_test.cpp compare_test.cpp gram_and_ragged_test.cpp
  knn_test.cpp pairs_test.cpp run_test.cpp)
gridstride_compile_options(gridstride_program_tests)
target_compile_options(gridstride_program_tests PRIVATE -O0)
target_sources(gridstride_program_tests PRIVATE survey_test.cpp tuning_test.cpp)
target_link_libraries(gridstride_program_tests
  PRIVATE gridstride_harness gridstride_core ${CMAKE_DL_LIBS} GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
add_dependencies(gridstride_program_tests gridstride_program gridstride_faulty_program)

# The tests look for the two programs beside themselves.
set_target_properties(gridstride_program gridstride_faulty_program gridstride_program_tests
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_test(NAME program COMMAND gridstride_program_tests --gtest_brief=1)
set_tests_properties(program PROPERTIES RUN_SERIAL ON)

find_package(CUDAToolkit 12 QUIET)
target_sources(gridstride_program_tests PRIVATE planning_test.cpp)
set_property(SOURCE planning_test.cpp PROPERTY COMPILE_DEFINITIONS GRIDSTRIDE_HAS_TOOLKIT=$<BOOL:${CUDAToolkit_FOUND}>)
if(CUDAToolkit_FOUND AND NOT Kokkos_ENABLE_CUDA)
  add_library(gridstride_stand_in_driver MODULE stand_in_driver.cpp)
  gridstride_compile_options(gridstride_stand_in_driver)
  target_include_directories(gridstride_stand_in_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(gridstride_stand_in_driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand_in)
  add_dependencies(gridstride_program_tests gridstride_stand_in_driver)
endif()

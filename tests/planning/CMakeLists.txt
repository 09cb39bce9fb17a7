# Launch planning needs no Kokkos. Its tests join the library's in gridstride_tests.
add_library(gridstride_planning_cases OBJECT geometry_test.cpp kernel_name_test.cpp occupancy_test.cpp pools_test.cpp)
gridstride_compile_options(gridstride_planning_cases)
target_compile_options(gridstride_planning_cases PRIVATE -O0)
target_link_libraries(gridstride_planning_cases PRIVATE GTest::gmock gridstride_core)
target_sources(gridstride_tests PRIVATE $<TARGET_OBJECTS:gridstride_planning_cases>)
target_link_libraries(gridstride_tests PRIVATE GTest::gmock)

if(Kokkos_ENABLE_CUDA)
  target_sources(gridstride_planning_cases PRIVATE runtime_agreement_test.cpp)
  target_compile_definitions(gridstride_planning_cases PRIVATE GRIDSTRIDE_LIBRARY_FILE="$<TARGET_FILE:gridstride>")
  target_link_libraries(gridstride_planning_cases PRIVATE CUDA::cudart)
  target_link_libraries(gridstride_tests PRIVATE CUDA::cudart)
endif()

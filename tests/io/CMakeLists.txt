find_package(GTest REQUIRED)

add_executable(gridstride_io_tests npy_test.cpp output_test.cpp reference_files_test.cpp system_test.cpp
  text_test.cpp)
gridstride_compile_options(gridstride_io_tests)
target_link_libraries(gridstride_io_tests PRIVATE gridstride_io GTest::gmock GTest::gtest_main)
add_test(NAME io COMMAND gridstride_io_tests)

target_sources(gridstride_program_tests PRIVATE page_test.cpp report_test.cpp)
target_include_directories(gridstride_program_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)

# Beside the tests, so that they can be moved together.
foreach(file results_v1.json sweep_v1.json probe.js)
  configure_file(${file} ${PROJECT_BINARY_DIR}/bin/${file} COPYONLY)
endforeach()

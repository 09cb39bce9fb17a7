option(GRIDSTRIDE_BUILD_FUZZERS "Link the fuzz targets with libFuzzer, which needs Clang" OFF)

# Builds one parser's target, and a short run of it as a test. Without libFuzzer it is only compiled.
function(gridstride_add_fuzzer name)
  set(target gridstride_fuzz_${name})
  if(GRIDSTRIDE_BUILD_FUZZERS)
    add_executable(${target} ${name}.cpp)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    # libFuzzer adds what it finds to the first folder.
    set(corpus ${PROJECT_BINARY_DIR}/corpus/${name})
    file(MAKE_DIRECTORY ${corpus})
    add_test(NAME fuzz.${name} COMMAND ${target} -seed=1 -max_total_time=5 -timeout=10 -rss_limit_mb=1024
      -malloc_limit_mb=64 -verbosity=0 ${corpus} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  else()
    add_library(${target} OBJECT ${name}.cpp)
    target_compile_options(${target} PRIVATE -O0)
  endif()
  gridstride_compile_options(${target})
  target_link_libraries(${target} PRIVATE ${ARGN})
endfunction()

gridstride_add_fuzzer(plans gridstride_core ${CMAKE_DL_LIBS})
set(parser_targets gridstride_core)
if(GRIDSTRIDE_BUILD_PROGRAM)
  gridstride_add_fuzzer(npy gridstride_io)
  gridstride_add_fuzzer(text gridstride_io)
  gridstride_add_fuzzer(results gridstride_harness gridstride_core ${CMAKE_DL_LIBS})
  list(APPEND parser_targets gridstride_io)
endif()

if(GRIDSTRIDE_BUILD_FUZZERS)
  foreach(target ${parser_targets})
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  if(GRIDSTRIDE_BUILD_PROGRAM)
    # Only these of the harness, whose checks the counters would slow down.
    file(GLOB report_sources ${PROJECT_SOURCE_DIR}/benchmarks/report/*.cpp)
    set_property(SOURCE ${report_sources} TARGET_DIRECTORY gridstride_harness
      APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  endif()
endif()

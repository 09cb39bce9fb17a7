add_subdirectory(io)
add_subdirectory(report)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_library(GRIDSTRIDE_OPENBLAS_LIBRARY openblas REQUIRED)
find_path(GRIDSTRIDE_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas REQUIRED)

# All that needs no Kokkos. Linking it in a CUDA build would send every file through nvcc.
add_library(gridstride_harness STATIC
  cli/cases.cpp cli/compare.cpp cli/environment.cpp cli/files.cpp cli/json.cpp cli/parse.cpp cli/program.cpp
  cli/run.cpp cli/suites.cpp cli/table.cpp
  harness/array.cpp harness/check_moments.cpp harness/check_product.cpp harness/check_sampled.cpp
  harness/check_neighbours.cpp harness/point_sets.cpp operations/knn.cpp
  harness/distance.cpp harness/comparison.cpp harness/cpu.cpp harness/cpu_probes.cpp
  harness/library.cpp harness/operation.cpp harness/random.cpp harness/staging.cpp harness/timing.cpp
  operations/all.cpp operations/metrics.cpp operations/pairwise.cpp operations/ragged.cpp peers/openblas.cpp)
target_sources(gridstride_harness PRIVATE
  cli/planning/commands.cpp cli/planning/devices.cpp cli/planning/explain.cpp cli/planning/geometry.cpp
  cli/planning/inspect_call.cpp cli/planning/inspect_file.cpp cli/planning/occupancy.cpp cli/planning/shared.cpp
  harness/cpu_facts.cpp)
gridstride_compile_options(gridstride_harness)
target_compile_definitions(gridstride_harness PRIVATE GRIDSTRIDE_PROGRAM_VERSION="${PROJECT_VERSION}")
target_sources(gridstride_harness PRIVATE
  tuning/json.cpp tuning/knobs.cpp tuning/plans.cpp tuning/shapes.cpp tuning/survey.cpp tuning/sweep.cpp tuning/tables.cpp tuning/tune.cpp)
target_sources(gridstride_harness PRIVATE
  cli/outputs.cpp cli/report.cpp cli/scaling.cpp report/json_field.cpp report/lineup.cpp report/page.cpp
  report/page_cases.cpp report/page_charts.cpp report/page_summary.cpp report/page_sweeps.cpp report/read_run.cpp
  report/text.cpp)
target_link_libraries(gridstride_harness PRIVATE gridstride_page_assets)
target_include_directories(gridstride_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_include_directories(gridstride_harness SYSTEM PRIVATE ${GRIDSTRIDE_OPENBLAS_INCLUDE_DIR})
target_link_libraries(gridstride_harness
  PUBLIC OpenMP::OpenMP_CXX
  PRIVATE gridstride_io CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json ${GRIDSTRIDE_OPENBLAS_LIBRARY})

# Nothing in these folders is timed, and optimising their header-only libraries would treble the time to compile it.
get_target_property(untimed gridstride_harness SOURCES)
list(FILTER untimed INCLUDE REGEX "^(cli|report|tuning)/")
set_source_files_properties(${untimed} PROPERTIES COMPILE_OPTIONS -O0)
# Unoptimised, the probes would understate the machine's limits.
set_source_files_properties(harness/cpu_probes.cpp PROPERTIES COMPILE_OPTIONS -O3)

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_sources(gridstride_harness PRIVATE
    cuda/capture.cpp cuda/gpu.cpp cuda/gpu_probes.cu peers/cub.cu peers/cublas.cpp)
  target_compile_definitions(gridstride_harness PUBLIC GRIDSTRIDE_PROGRAM_CUDA)
  target_link_libraries(gridstride_harness PRIVATE CUDA::cudart CUDA::cuda_driver CUDA::cublas)
endif()

add_executable(gridstride_program main.cpp user_metrics.cpp)
gridstride_compile_options(gridstride_program)
set_target_properties(gridstride_program PROPERTIES OUTPUT_NAME gridstride)
target_link_libraries(gridstride_program PRIVATE gridstride_harness gridstride::gridstride)

if(GRIDSTRIDE_ENABLE_MPI)
  add_executable(gridstride_mpi_scaling mpi/scaling.cpp)
  gridstride_compile_options(gridstride_mpi_scaling)
  target_link_libraries(gridstride_mpi_scaling PRIVATE gridstride::mpi CLI11::CLI11)
endif()

# Checks and planning: plain C++, with no Kokkos.
add_library(gridstride_core OBJECT
  src/arguments.cpp
  src/bins_plan.cpp
  src/block_dealer.cpp
  src/call_plans.cpp
  src/gram_plan.cpp
  src/json.cpp
  src/lines_plan.cpp
  src/neighbour_arguments.cpp
  src/neighbours_plan.cpp
  src/pairs_cpu_costs.cpp
  src/pairs_gpu_costs.cpp
  src/pairs_plan.cpp
  src/pairs_strategy.cpp
  src/paths_plan.cpp
  src/plan.cpp
  src/plan_chooser.cpp
  src/plan_key.cpp
  src/plans_file.cpp
  src/request.cpp
  src/search.cpp
  src/segments_plan.cpp
  src/stream_space.cpp
  src/tuned_plans.cpp
  src/workspace.cpp)
target_include_directories(gridstride_core PUBLIC include)
gridstride_library_options(gridstride_core)

# Launch planning for any kernel. Of a CUDA toolkit it needs only headers, so a CPU build takes them where it finds one.
set(toolkit_sources src/gpus.cpp src/occupancy.cpp src/toolkit.cpp)
target_sources(gridstride_core PRIVATE
  src/cuobjdump.cpp src/geometry.cpp src/kernel_file.cpp src/kernel_name.cpp src/limits.cpp ${toolkit_sources})
find_package(CUDAToolkit 12 QUIET)
set_property(SOURCE ${toolkit_sources} PROPERTY COMPILE_DEFINITIONS GRIDSTRIDE_HAS_TOOLKIT=$<BOOL:${CUDAToolkit_FOUND}>)
if(CUDAToolkit_FOUND)
  set_property(SOURCE ${toolkit_sources} PROPERTY INCLUDE_DIRECTORIES ${CUDAToolkit_INCLUDE_DIRS})
endif()

# Checks and planning: plain C++, with no Kokkos.
add_library(gridstride_core OBJECT
  src/arguments.cpp
  src/gram_plan.cpp
  src/lines_plan.cpp
  src/pairs_plan.cpp
  src/plan.cpp
  src/request.cpp
  src/segments_plan.cpp
  src/stream_space.cpp
  src/workspace.cpp)
target_include_directories(gridstride_core PUBLIC include)
gridstride_compile_options(gridstride_core)

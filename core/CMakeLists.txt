# Checks and planning: plain C++, with no Kokkos.
add_library(gridstride_core OBJECT
  src/arguments.cpp
  src/gram_plan.cpp
  src/lines_plan.cpp
  src/pairs_plan.cpp
  src/plan.cpp
  src/plan_chooser.cpp
  src/plan_key.cpp
  src/plans_file.cpp
  src/request.cpp
  src/segments_plan.cpp
  src/stream_space.cpp
  src/tuned_plans.cpp
  src/workspace.cpp)
target_include_directories(gridstride_core PUBLIC include)
gridstride_compile_options(gridstride_core)

# Header-only, and seen by one source, so that it reaches no application.
find_package(nlohmann_json REQUIRED)
target_link_libraries(gridstride_core PRIVATE nlohmann_json::nlohmann_json)
# Files are read once, and optimising the parser would treble the time to compile it.
set_source_files_properties(src/plans_file.cpp PROPERTIES COMPILE_OPTIONS -O0)

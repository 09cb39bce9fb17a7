# Only the calls to MPI are compiled here, with no Kokkos; the rest is templates on the public API.
add_library(gridstride_mpi src/channel.cpp)
add_library(gridstride::mpi ALIAS gridstride_mpi)
set_target_properties(gridstride_mpi PROPERTIES
  EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(gridstride_mpi
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(gridstride_mpi PUBLIC MPI::MPI_CXX INTERFACE gridstride::gridstride)
gridstride_library_options(gridstride_mpi)

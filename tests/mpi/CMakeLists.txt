add_executable(gridstride_mpi_tests
  main.cpp covariance_test.cpp failure_test.cpp knn_test.cpp products_test.cpp reduce_test.cpp)
target_link_libraries(gridstride_mpi_tests PRIVATE gridstride::mpi GTest::gtest)
gridstride_compile_options(gridstride_mpi_tests)
target_compile_options(gridstride_mpi_tests PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

# Open MPI must be told that it may run as root, as in a container, and with more ranks than cores.
set(environment OMP_NUM_THREADS=1 OMP_PROC_BIND=false OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1)

function(gridstride_add_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} ${ARGN})
  # The limit turns a hang into a failure.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" PROCESSORS ${ranks} TIMEOUT 600)
endfunction()

foreach(ranks RANGE 1 4)
  gridstride_add_mpi_test(mpi.ranks${ranks} ${ranks} $<TARGET_FILE:gridstride_mpi_tests> --gtest_brief=1 --gtest_filter=-Large*)
endforeach()
gridstride_add_mpi_test(mpi.large 2 $<TARGET_FILE:gridstride_mpi_tests> --gtest_brief=1 --gtest_filter=Large*)
set_tests_properties(mpi.large PROPERTIES LABELS large RUN_SERIAL ON)
if(TARGET gridstride_mpi_scaling)
  gridstride_add_mpi_test(mpi.scaling 3 $<TARGET_FILE:gridstride_mpi_scaling> --rows 3001 --repeats 1)
endif()

# Finds Kokkos, or takes the application's, and leaves the variables that Kokkos's own package sets.

if(TARGET Kokkos::kokkoscore)
  get_target_property(kokkos_is_installed Kokkos::kokkoscore IMPORTED)
  if(NOT kokkos_is_installed)
    # As a subdirectory of the application, Kokkos keeps these to itself.
    get_target_property(kokkos_folder Kokkos::kokkoscore SOURCE_DIR)
    get_directory_property(Kokkos_VERSION DIRECTORY ${kokkos_folder} DEFINITION Kokkos_VERSION)
    get_directory_property(Kokkos_DEVICES DIRECTORY ${kokkos_folder} DEFINITION KOKKOS_ENABLED_DEVICES)
    get_directory_property(Kokkos_COMPILE_LANGUAGE DIRECTORY ${kokkos_folder} DEFINITION KOKKOS_COMPILE_LANGUAGE)
    get_directory_property(Kokkos_CUDA_ARCHITECTURES DIRECTORY ${kokkos_folder} DEFINITION KOKKOS_CUDA_ARCHITECTURES)
  endif()
endif()
if(NOT Kokkos_DEVICES)
  find_package(Kokkos REQUIRED)
endif()

if(Kokkos_VERSION VERSION_LESS 4.7.1)
  message(FATAL_ERROR "gridstride needs Kokkos 4.7.01 or newer, but found ${Kokkos_VERSION} in ${Kokkos_DIR}")
endif()
if(GRIDSTRIDE_REQUIRE_CUDA AND NOT Kokkos_ENABLE_CUDA)
  message(FATAL_ERROR "A CUDA build needs a Kokkos with CUDA, but the one in ${Kokkos_DIR} has only ${Kokkos_DEVICES}. "
                      "Set Kokkos_ROOT to one that has it and configure again with --fresh, or use the cpu preset.")
endif()

# An application that asks for Kokkos's separable_compilation sends only its own targets to nvcc.
if(Kokkos_ENABLE_CUDA AND Kokkos_COMPILE_LANGUAGE STREQUAL CXX AND Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  get_property(all_are_redirected GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  kokkos_compiler_is_nvcc(compiler_is_nvcc ${CMAKE_CXX_COMPILER})
  if(NOT all_are_redirected MATCHES kokkos_launch_compiler AND NOT compiler_is_nvcc)
    kokkos_compilation(PROJECT)
  endif()
endif()

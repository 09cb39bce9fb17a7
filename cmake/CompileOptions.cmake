# Gives one of gridstride's own targets the project's flags. They are private: none reaches an application.
# Further arguments are more flags for the host compiler.
function(gridstride_compile_options target)
  set(host -Wall -Wextra ${ARGN} -ffp-contract=fast -fno-math-errno -fno-trapping-math)
  if(GRIDSTRIDE_CPU_ARCH)
    list(APPEND host -march=${GRIDSTRIDE_CPU_ARCH})
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Compilers stop at 256 bits on Xeons unless told; the flag does nothing without AVX-512.
    list(APPEND host -mprefer-vector-width=512)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      # Else GCC copies a pack in halves of an AVX2 vector, and a load of the whole vector waits for both stores.
      list(APPEND host -mmove-max=512)
      if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)  # Under nvcc. From 16 on, the first flag covers stores.
        list(APPEND host -mstore-max=512)
      endif()
    endif()
  endif()
  set(device -Xcompiler=-Wall,-Wextra)
  if(Kokkos_COMPILE_LANGUAGE STREQUAL CUDA)
    # The CPU's kernels are then CUDA sources too.
    list(JOIN host "," for_host)
    set(device -Xcompiler=${for_host})
    cmake_language(EVAL CODE "cmake_language(DEFER CALL gridstride_follow_kokkos_language ${target})")
  endif()
  if(GRIDSTRIDE_WERROR)
    list(APPEND host -Werror)
    list(APPEND device -Werror=all-warnings)
  endif()
  # nvcc stops at C++20, and in a CUDA build it compiles the C++ sources too.
  set(standard 23)
  if(Kokkos_ENABLE_CUDA)
    set(standard 20)
  endif()
  set_target_properties(${target} PROPERTIES CXX_STANDARD ${standard} CUDA_STANDARD 20)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host}>" "$<$<COMPILE_LANGUAGE:CUDA>:${device}>")
endfunction()

# The same for a part of the library.
function(gridstride_library_options target)
  # The error bounds and the rules for NaN must outlast the flags that an application sets for its whole build.
  gridstride_compile_options(${target} -fno-fast-math)
  # Even a static library may end up inside a plug-in or a Python module.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

# Does for a Kokkos with CUDA as a CMake language what Kokkos's launcher does for others: a target that links it goes to
# nvcc. It runs at the end of the target's folder, when its sources and libraries are known.
function(gridstride_follow_kokkos_language target)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  if(libraries MATCHES "Kokkos::|gridstride::")
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    set_property(SOURCE ${sources} PROPERTY LANGUAGE CUDA)
  endif()
endfunction()

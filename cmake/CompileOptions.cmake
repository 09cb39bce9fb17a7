# Gives one of gridstride's own targets the project's flags. They are private: none reaches an application.
function(gridstride_compile_options target)
  set(host -Wall -Wextra -ffp-contract=fast -fno-math-errno -fno-trapping-math)
  if(GRIDSTRIDE_CPU_ARCH)
    list(APPEND host -march=${GRIDSTRIDE_CPU_ARCH})
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Compilers stop at 256 bits on Xeons unless told; the flag does nothing without AVX-512.
    list(APPEND host -mprefer-vector-width=512)
  endif()
  # CMake before 3.25.2 does not know that nvcc has C++20.
  set(device -std=c++20 -Xcompiler=-Wall,-Wextra)
  if(GRIDSTRIDE_WERROR)
    list(APPEND host -Werror)
    list(APPEND device -Werror=all-warnings)
  endif()
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host}>" "$<$<COMPILE_LANGUAGE:CUDA>:${device}>")
endfunction()

# The same for a part of the library. Even a static one may end up inside a plug-in or a Python module.
function(gridstride_library_options target)
  gridstride_compile_options(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

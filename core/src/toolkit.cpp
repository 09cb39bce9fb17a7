#include <gridstride/plan/toolkit.hpp>

namespace gridstride {

bool built_with_toolkit() { return GRIDSTRIDE_HAS_TOOLKIT != 0; }

void detail::refuse_without_toolkit(const char* call) {
  throw ToolkitError(call,
                     "this build has no CUDA toolkit headers; install CUDA 12 or newer (no GPU is needed) and "
                     "configure again, with CUDAToolkit_ROOT set if nvcc is not on PATH");
}

}  // namespace gridstride

// The native stream kernels' templates, for functors that the library cannot hold ready.
#pragma once

#include <Kokkos_Macros.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/native/stream.cuh>
#endif

// All the native kernels' templates, for operations that the library cannot hold ready.
#pragma once

#include <gridstride/backends/cuda/stream_kernels.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/native/bins.cuh>
#include <gridstride/native/closure.cuh>
#include <gridstride/native/pairs.cuh>
#include <gridstride/native/points.cuh>
#include <gridstride/native/rows.cuh>
#include <gridstride/native/segments.cuh>
#endif

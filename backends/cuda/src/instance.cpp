#include <gridstride/backends/cuda/device.hpp>

namespace gridstride::detail {

struct IdleTeam {
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& /*member*/) const {}
};

void prepare_instance(const Kokkos::Cuda& exec) {
  Kokkos::TeamPolicy<Kokkos::Cuda> policy(exec, 1, 1);
  Kokkos::parallel_for("gridstride::prepare", policy.set_scratch_size(1, Kokkos::PerTeam(8)), IdleTeam{});
}

bool is_capturing(const Kokkos::Cuda& exec) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(exec.cuda_stream(), &status) == cudaSuccess && status != cudaStreamCaptureStatusNone;
}

bool can_reach(const Kokkos::Cuda& exec, const void* data) {
  cudaPointerAttributes attributes{};
  return exec.cuda_device_prop().pageableMemoryAccess != 0 ||
         (cudaPointerGetAttributes(&attributes, data) == cudaSuccess && attributes.type != cudaMemoryTypeUnregistered);
}

}  // namespace gridstride::detail

// The bridge from a Kokkos instance to the hand-written kernels.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/native/launch.hpp>

namespace gridstride::detail {

/// Shows work that Kokkos did not launch to Kokkos Tools as a kernel, for as long as it lives.
class ForeignKernel {
 public:
  ForeignKernel(const Call<Kokkos::Cuda>& call, const char* variant)
      : watched_(call.launches() && Kokkos::Tools::profileLibraryLoaded()) {
    const Kokkos::Cuda& exec = call.context.execution_space();
    cudaSetDevice(exec.cuda_device());
    if (!watched_) return;
    Kokkos::Tools::beginParallelFor(std::string("gridstride::") + call.name + "::" + variant,
                                    Kokkos::Tools::Experimental::device_id(exec), &id_);
  }
  ~ForeignKernel() {
    if (watched_) Kokkos::Tools::endParallelFor(id_);
  }
  ForeignKernel(const ForeignKernel&) = delete;
  ForeignKernel& operator=(const ForeignKernel&) = delete;

 private:
  bool watched_;
  std::uint64_t id_ = 0;
};

inline native::Queue queue_of(const Call<Kokkos::Cuda>& call) {
  return {call.name,    call.context.execution_space().cuda_stream(), call.context.state().tickets,
          ticket_count, call.context.device().shared_bytes,           call.launches()};
}

inline void clear(const Call<Kokkos::Cuda>& call, void* memory, std::size_t bytes) {
  cudaSetDevice(call.context.execution_space().cuda_device());
  native::clear(queue_of(call), memory, bytes);
}

/// It is less than the device's where the driver translates a build for an older one.
inline int native_architecture(const Call<Kokkos::Cuda>& call) {
  int& known = call.context.state().native_architecture;
  if (known == 0) {
    cudaSetDevice(call.context.execution_space().cuda_device());
    known = native::compiled_architecture(queue_of(call));
  }
  return known;
}

template <class Job>
void launch_native(const Call<Kokkos::Cuda>& call, const Job& job, Plan& plan) {
  const ForeignKernel kernel(call, "native");
  native::launch(queue_of(call), job, plan);
}

}  // namespace gridstride::detail

// The bridge from a Kokkos instance to the hand-written kernels.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/native/launch.hpp>

namespace gridstride::detail {

/// Shows work that Kokkos did not launch to Kokkos Tools as a kernel, for as long as it lives.
class ForeignKernel {
 public:
  ForeignKernel(const Kokkos::Cuda& exec, const char* call, const char* variant)
      : watched_(Kokkos::Tools::profileLibraryLoaded()) {
    cudaSetDevice(exec.cuda_device());
    if (!watched_) return;
    Kokkos::Tools::beginParallelFor(std::string("gridstride::") + call + "::" + variant,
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

template <class Job>
void launch_native(const Call<Kokkos::Cuda>& call, const Job& job, Plan& plan) {
  const Kokkos::Cuda& exec = call.context.execution_space();
  const ForeignKernel kernel(exec, call.name, "native");
  native::launch(native::Queue{call.name, exec.cuda_stream(), call.context.state().tickets, ticket_count}, job, plan);
}

}  // namespace gridstride::detail

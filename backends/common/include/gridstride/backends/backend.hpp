// Picks an execution space's table, and sends a planned job to the variant that the plan names.
#pragma once

#include <gridstride/backends/cuda/tuning.hpp>
#include <gridstride/backends/openmp/tuning.hpp>
#include <gridstride/detail/run.hpp>
#include <gridstride/plan/request.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/backends/cuda/native.hpp>
#endif

namespace gridstride::detail {

template <class Exec>
concept HasNative = requires(const Exec& exec) {
  exec.cuda_stream();
};

template <class Exec>
using Tuning = std::conditional_t<runs_on_host<Exec>, CpuTuning, GpuTuning<HasNative<Exec> ? 32 : 1>>;

template <class Exec>
Request request_of(const Call<Exec>& call) {
  return {call.name, call.context.device(), call.plan};
}

// The table is part of the launchers' symbols, so that a job meets the kernel of the file that planned it.

template <class Exec, class Job, class = Tuning<Exec>>
void launch_on_teams(const Call<Exec>& call, const Job& job, Plan& plan) {
  if (call.launches()) launch_portable<Tuning<Exec>>(call.context.execution_space(), job, plan);
}

template <class Exec, class Job, class = Tuning<Exec>>
void launch(const Call<Exec>& call, const Job& job, Plan& plan) {
  if constexpr (HasNative<Exec>) {
    if (plan.variant == Variant::native) return launch_native(call, job, plan);
  }
  launch_on_teams(call, job, plan);
}

}  // namespace gridstride::detail

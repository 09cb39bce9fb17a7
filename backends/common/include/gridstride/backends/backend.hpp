// Picks an execution space's table, and sends a planned job to the variant that the plan names.
#pragma once

#include <gridstride/backends/cuda/tuning.hpp>
#include <gridstride/backends/openmp/tuning.hpp>
#include <gridstride/detail/run.hpp>
#include <gridstride/ops/merges.hpp>
#include <gridstride/plan/request.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/backends/cuda/native.hpp>
#endif

#include <algorithm>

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

template <class Problem>
concept Folds = requires {
  typename Problem::State;
};

/// A CPU core's time for one step on `bytes` in its cache. A user's own operation may take any time, so it counts as
/// slow and keeps the pool's help.
template <class Problem>
constexpr double step_ns(std::size_t bytes) {
  const double moving = 0.02 * double(bytes);
  if constexpr (!precompiled<Problem>) {
    return Folds<Problem> || bytes == 0 ? 5 : std::max(double(bytes) / 8, 1.0);
  } else if constexpr (Folds<Problem>) {
    using Op = decltype(Problem::fold.op);
    if (Costly<Op>) return 20;
    if (!std::is_arithmetic_v<typename Problem::State>) return 0.05 * sizeof(typename Problem::State);
    return std::derived_from<Op, MergeBySum> ? moving : 2.5 * moving;
  } else {
    return moving;
  }
}

/// Results x splits. A GPU's lanes merge neighbouring splits, while a CPU's threads must not write to the same cache
/// lines.
template <class State, class Exec>
Matrix<State> take_partials(const Call<Exec>& call, Index results, Index splits) {
  if (!runs_on_host<Exec>) return row_major(call.workspace().template take<State>(results * splits), results, splits);
  // Nor may all the splits of a result fall into one set of the cache.
  const Index pitch =
      results + (results * sizeof(State) % 1024 == 0 ? ceil_div(cache_line_bytes, int{sizeof(State)}) : 0);
  return {call.workspace().template take<State>(pitch * splits), results, splits, 1, pitch};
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

// Picks the variant and the tiling of the split strategy.
#pragma once

#include <gridstride/backends/backend.hpp>
#include <gridstride/backends/cuda/native_tiles.hpp>
#include <gridstride/engines/gram.hpp>

namespace gridstride::detail {

struct SplitPlan {
  Plan plan;
  GramTiling tiling = {};  // It has no tiles if the result is empty.
  bool finishes = false;   // The kernel writes the result itself.
};

template <class Work, class Exec>
SplitPlan plan_split(const Call<Exec>& call, const GramShape& shape) {
  const Request request = request_of(call);
  Plan plan = request.start(Strategy::split, {Strategy::split}, max_rows_threads);
  if constexpr (HasNative<Exec>) {
    if (plan.variant == Variant::native) {
      const bool possible = native_architecture(call) >= 80;
      if (!possible && call.plan.variant == Variant::native) {
        request.refuse("the native variant needs a GPU, and a build, of compute capability 8.0 or more");
      }
      const bool slower = call.plan.variant == Variant::automatic && call.plan.threads == 0 &&
                          portable_gram_pays(request.device, shape);
      if (!possible || slower) plan.variant = Variant::portable;
    }
  }
  if (shape.rows == 0 || shape.columns == 0) return {plan};

  const GramKernelShape kernel = plan.variant == Variant::native ? native::gram_kernel_for(shape, plan.threads)
                                                                 : portable_gram_shape<Tuning<Exec>, Work>(shape);
  const GramTiling tiling = plan_gram(request, shape, kernel, plan);
  return {plan, tiling, (runs_on_host<Exec> || plan.variant == Variant::native) && finishes_gram(tiling, false)};
}

}  // namespace gridstride::detail

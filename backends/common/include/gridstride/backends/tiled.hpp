// Plans and launches the tiled strategy of the pairs engine, for any operation and sink.
#pragma once

#include <gridstride/backends/backend.hpp>
#include <gridstride/backends/cuda/native_tiles.hpp>
#include <gridstride/detail/pairs_shape.hpp>
#include <gridstride/engines/pairs.hpp>
#include <gridstride/plan/neighbours_plan.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/backends/cuda/tensor.hpp>
#endif

namespace gridstride::detail {

template <class Problem>
PairsShape shape_of_pairs(const Problem& problem) {
  PairsShape shape = shape_of_pairs<typename Problem::Operation>(problem.a, problem.b);
  shape.reduces = Reducing<decltype(problem.sink)>;
  shape.searches = std::same_as<decltype(problem.sink), FilterSink>;
  if constexpr (std::same_as<decltype(problem.sink), BuiltInReduceSink<typename Problem::Element>>) {
    const Index k = problem.sink.neighbours.answers.k();
    shape.searches = k > 0;
    shape.neighbours = k;
    if (k > 0)
      shape.most_groups = std::min(shape.most_groups, most_search_groups({shape.rows, shape.columns, shape.depth, k}));
  }
  return shape;
}

/// Settles the variant, and whether the tiles are packed or fused. Behind a gate they are packed, since their sums must
/// have the bits of the pass before it.
template <class Exec, class Problem>
Plan start_tiles(const Call<Exec>& call, const Problem& problem) {
  const Request request = request_of(call);
  if (problem.gate.any != nullptr) return request.start(Strategy::tiled, {Strategy::tiled}, max_rows_threads);
  return request.start(tile_strategy(request, shape_of_pairs(problem)), {Strategy::tiled, Strategy::fused},
                       max_rows_threads);
}

template <class Op, class T, class Exec>
Watch<T> watch_for([[maybe_unused]] const Call<Exec>& call) {
  if constexpr (HasUsual<Op, T>) {
    static_assert(seen_kinds <= flag_count);
    ContextState& state = call.context.state();
    if constexpr (HasNative<Exec>) {
      // Every replay of a graph has the same stamp, and must not find the flags that the last one raised.
      if (call.workspace().capturing()) clear(call, state.tickets + ticket_count, flag_count * sizeof(unsigned));
    }
    return {state.tickets + ticket_count, ++state.stamp, Op::template usual<T>()};
  } else {
    return {};
  }
}

template <class Tile, class Exec, class Problem>
TiledJob<Problem, Tile> tiled_job(const Call<Exec>& call, const Problem& problem, bool persistent, Plan& plan) {
  using T = typename Problem::Element;
  const PairsShape shape = shape_of_pairs(problem);
  const PairsTiling tiling = plan_tiled(request_of(call), shape, shape_of<Tile>(persistent), plan);
  const Device& device = call.context.device();
  const auto packing = [&]<int Width>(std::integral_constant<int, Width>, const Matrix<const T>& source, Index count,
                                      const RowFrame* frames) {
    if (tiling.fused) return Packing<T, Width>{source, {nullptr, count, tiling.depth}, tiling.steps, frames, 0, 0};
    T* panels = call.workspace().template take<T>(count * Width * tiling.depth * tiling.steps);
    const int group = pack_group(device, count * tiling.steps);
    return Packing<T, Width>{source, {panels, count, tiling.depth}, tiling.steps, frames,
                             group,  ceil_div(count, group)};
  };
  const auto a = packing(std::integral_constant<int, Tile::a_width>{}, problem.a, ceil_div(shape.rows, Tile::a_width),
                         problem.a_frames);
  // A CPU reads panels in place, so its last micro-tile needs all of its own.
  const auto b = packing(std::integral_constant<int, Tile::width>{}, problem.b,
                         round_up(ceil_div(shape.columns, Tile::width), Tile::b_panels), problem.b_frames);
  return {problem,
          tiling,
          {a, b, watch_for<typename Problem::Operation, T>(call), problem.gate,
           pack_blocks(device, shape, a.units() + b.units(), problem.gate.any != nullptr)},
          persistent && !tiling.fused
              ? call.workspace().template take<T>(std::min(plan.blocks, tiling.units) * tiling.rows *
                                                  totals_pitch<Tile>(tiling.columns))
              : nullptr,
          tiling.splits > 1 ? call.workspace().template take<T>(tiling.splits * shape.rows * shape.columns) : nullptr};
}

/// Completes `plan`, whose variant is settled, takes the workspace, and calls use(job, launch). The result is not
/// empty.
template <class Exec, class Problem, class Use>
void with_tiled_job(const Call<Exec>& call, const Problem& problem, Plan& plan, const Use& use) {
  if constexpr (HasNative<Exec>) {
    using Tile = native::TileFor<Problem>;
    // Long steps need the portable kernel's eight warps to hide their latency.
    const bool fused = plan.strategy == Strategy::fused;
    if (Costly<typename Problem::Operation> && !fused && call.plan == Plan{}) plan.variant = Variant::portable;
    if (plan.variant == Variant::native) {
      if (fused || native::shared_bytes<Tile, typename Problem::Element> <= call.context.device().shared_bytes) {
        auto job = tiled_job<Tile>(call, problem, false, plan);
        return use(job, [&] { launch_native(call, job, plan); });
      }
      if (call.plan.variant == Variant::native) {
        request_of(call).refuse("the native variant needs more shared memory than " + call.context.device().name +
                                " has");
      }
      plan.variant = Variant::portable;
    }
  }
  using Tile = typename Tuning<Exec>::template Tile<typename Problem::Element>;
  auto job = tiled_job<Tile>(call, problem, !runs_on_host<Exec>, plan);
  use(job, [&] { launch_on_teams(call, job, plan); });
}

template <class Exec, class Problem>
void run_tiled(const Call<Exec>& call, const Problem& problem, Plan& plan) {
  with_tiled_job(call, problem, plan, [](const auto& /*job*/, const auto& launch) { launch(); });
}

/// The tensor cores' pass, and behind the gate that it opens, the tiled kernel for what it left.
template <class Exec, class Problem>
Plan run_tensor_then_tiled(const Call<Exec>& call, Problem problem, const Gate& gate) {
  problem.gate = gate;
  Plan used;
  Plan behind{.variant = Variant::native, .strategy = Strategy::tiled, .splits = 1};
  with_tiled_job(call, problem, behind, [&](const auto& /*job*/, const auto& launch) {
    used = run_tensor_pass(call, problem);
    launch();
  });
  return used;
}

}  // namespace gridstride::detail

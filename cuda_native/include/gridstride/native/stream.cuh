// Native stream kernels: out[i] = f(in[i]...), f(i, j, k), or one result.
//
// Dense, aligned arrays take a grid-stride loop over 16-byte packs with nothing else in it; any other space is walked
// tile by tile. A reduction is one launch: the block that finishes last merges the others' states, in order.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/stream.hpp>

namespace gridstride::native {

/// A tile is blockDim.x * Items packs, and a thread loads all of its own before it stores any.
template <int Items, class F, class Out, class... In>
__global__ void __launch_bounds__(max_stream_threads, 1) map_dense(F f, Index size, Out* out, const In*... in) {
  constexpr int width = pack_width<GpuWalk, Out, In...>();
  const int step = static_cast<int>(blockDim.x) * width;
  for (Index first = Index{blockIdx.x} * step * Items; first < size; first += Index{gridDim.x} * step * Items) {
    if (size - first < step * Items) {
      for (Index at = first + threadIdx.x; at < size; at += blockDim.x) out[at] = static_cast<Out>(f(in[at]...));
      return;
    }
    const Index mine = first + threadIdx.x * width;
    const auto load_items = [&]<class T>(const T* array) {
      Packs<T, width, Items> items;
      GRIDSTRIDE_UNROLL
      for (int item = 0; item < Items; ++item) items.pack[item] = load<Pack<T, width>>(array + mine + item * step);
      return items;
    };
    const auto store_items = [&](const auto&... items) {
      GRIDSTRIDE_UNROLL
      for (int item = 0; item < Items; ++item) {
        Pack<Out, width> results;
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < width; ++i) results[i] = static_cast<Out>(f(items.pack[item][i]...));
        store(out + mine + item * step, results);
      }
    };
    store_items(load_items(in)...);
  }
}

template <class Job>
__global__ void __launch_bounds__(max_stream_threads, 1) map_any(const __grid_constant__ Job job) {
  map_tiles(Block{}, job);
}

template <class Job>
__global__ void __launch_bounds__(max_stream_threads, 1) visit_all(const __grid_constant__ Job job) {
  visit_tiles(Block{}, job);
}

template <class Job>
__global__ void __launch_bounds__(max_stream_threads, 1) reduce_all(const __grid_constant__ Job job, unsigned* ticket) {
  const Block block;
  auto* scratch = shared_memory<typename Job::State>();
  auto state = fold_tiles(block, job, scratch);
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) job.partials[blockIdx.x] = state;
    if (!__syncthreads_or(threadIdx.x == 0 && arrives_last(ticket, gridDim.x))) return;
    state = merge_partials(block, job.problem.fold, {job.partials, 1}, static_cast<int>(gridDim.x),
                           seat_in(block, block.size()), scratch);
  }
  if (threadIdx.x == 0) job.finish(state);
}

template <class F, class Out, class... In>
void enqueue(const Queue& queue, const StreamJob<MapProblem<F, Out, In...>>& job, Plan& plan) {
  const auto& problem = job.problem;
  if constexpr (!(std::same_as<In, Counter> || ...)) {
    const bool started = problem.in.apply_on_host([&](const In&... in) {
      constexpr int width = pack_width<GpuWalk, Out, typename In::Value...>();
      const auto dense = [](const auto& operand) { return is_dense<GpuWalk, width>(operand.line({})); };
      constexpr int batch = 2;
      const bool compiled = plan.items == 1 || plan.items == batch;
      if (!compiled || job.tiling.lines > 1 || !dense(problem.out) || !(dense(in) && ...)) return false;
      const auto kernel = plan.items == 1 ? map_dense<1, F, Out, typename In::Value...>
                                          : map_dense<batch, F, Out, typename In::Value...>;
      start(queue, kernel, plan.blocks, plan.threads, 0, problem.f, job.tiling.length, problem.out.data, in.data...);
      return true;
    });
    if (started) return;
  }
  start(queue, map_any<StreamJob<MapProblem<F, Out, In...>>>, plan.blocks, plan.threads, 0, job);
}

template <class... Types>
void enqueue(const Queue& queue, const StreamJob<ForEachProblem<Types...>>& job, Plan& plan) {
  start(queue, visit_all<StreamJob<ForEachProblem<Types...>>>, plan.blocks, plan.threads, 0, job);
}

template <class... Types>
void enqueue(const Queue& queue, const StreamJob<ReduceProblem<Types...>>& job, Plan& plan) {
  using Job = StreamJob<ReduceProblem<Types...>>;
  plan.scratch_bytes = merge_slots<Block::warp>(plan.threads, plan.threads) * sizeof(typename Job::State);
  start(queue, reduce_all<Job>, plan.blocks, plan.threads, plan.scratch_bytes, job, queue.tickets);
}

}  // namespace gridstride::native

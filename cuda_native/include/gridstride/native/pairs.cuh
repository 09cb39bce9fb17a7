// Native pairs kernels: sink(i, j, op over k of (a[i, k], b[j, k])).
//
// A block owns a tile of the result and a thread a micro-tile in registers; packed panels arrive by cp.async. With more
// shared memory than Kokkos grants, the tile's totals stay on the chip until the sink has them, and there is a block
// for each tile, so that the hardware balances the load.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/native/tiles.hpp>
#include <gridstride/thread/direct.hpp>
#include <gridstride/thread/fused_tile.hpp>

namespace gridstride::native {

template <class Job>
__global__ void __launch_bounds__(pack_threads) pack(const __grid_constant__ Job job) {
  pack_operands(Block{}, job);
}

template <class Problem, class Shape>
__global__ void __launch_bounds__(StagedTile<Shape, typename Problem::Element>::threads, Shape::min_blocks)
    multiply_tiles(const __grid_constant__ TiledJob<Problem, Shape> job) {
  using T = typename Problem::Element;
  using Staged = StagedTile<Shape, T>;
  const Block block;
  if (job.problem.gate.shut()) return;
  T* stages = shared_memory<T>();
  T* totals = stages + Shape::stages * Staged::stage_size;
  // The main loop wants every register, so what outlives it is a small counter.
  const auto index_at = [&](int turn) { return blockIdx.x + Index{opaque(turn)} * gridDim.x; };
  for (int turn = 0; index_at(turn) < job.tiling.units; ++turn) {
    const Unit unit = unit_of(job, index_at(turn));
    if (!unit.wanted) continue;
    Staged(opaque(block.rank())).template multiply<Shape::stages>(block, job, job.problem.op, unit, stages, totals);
    __syncthreads();  // All micro-tiles are in the totals. The next tile's first barrier protects them from its writes.
    deliver(block, job, unit_of(job, index_at(turn)), totals, Staged::pitch);
  }
}

template <class Job>
__global__ void __launch_bounds__(fused_threads, fused_min_blocks<Job>)
    multiply_fused(const __grid_constant__ Job job) {
  multiply_fused_tiles(Block{}, job, shared_memory<typename Job::T>());
}

template <class Job>
__global__ void __launch_bounds__(pack_threads, 1) merge_tiles(const __grid_constant__ Job job) {
  merge_splits(Block{}, job);
}

template <class Problem>
__global__ void __launch_bounds__(direct_threads, 3) multiply_unpacked(const __grid_constant__ DirectJob<Problem> job) {
  multiply_tiles_direct<TileFor<Problem>::width>(Block{}, job, static_cast<typename Problem::Element*>(nullptr));
}

template <class Problem, class Shape>
void enqueue(const Queue& queue, const TiledJob<Problem, Shape>& job, Plan& plan) {
  using Job = TiledJob<Problem, Shape>;
  using T = typename Problem::Element;
  if (!job.tiling.fused) {
    plan.scratch_bytes = shared_bytes<Shape, T>;
    start(queue, pack<decltype(job.packed)>, job.packed.blocks, pack_threads, 0, job.packed);
    start(queue, multiply_tiles<Problem, Shape>, plan.blocks, plan.threads, plan.scratch_bytes, job);
  }
  if constexpr (MayBeSmall<Job>) {
    if (job.tiling.fused) {
      plan.scratch_bytes = FusedTile<T>(job.tiling).scratch_size() * sizeof(T);
      start(queue, multiply_fused<Job>, plan.blocks, plan.threads, plan.scratch_bytes, job);
    }
    if (job.tiling.splits > 1) start(queue, merge_tiles<Job>, job.tiling.merge_blocks, pack_threads, 0, job);
  }
}

template <class Problem>
void enqueue(const Queue& queue, const DirectJob<Problem>& job, Plan& plan) {
  start(queue, multiply_unpacked<Problem>, plan.blocks, plan.threads, 0, job);
}

template <class Problem>
using NativeTiledJob = TiledJob<Problem, TileFor<Problem>>;

}  // namespace gridstride::native

// Each block closes a diagonal block of a distance matrix in registers.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/closure.hpp>

namespace gridstride::native {

template <class T>
__global__ void __launch_bounds__(closure_threads) close_diagonal(const __grid_constant__ Closure<T> closure) {
  close_block(Block{}, closure, shared_memory<T>());
}

template <class T>
void enqueue(const Queue& queue, const ClosureJob<T>& job, Plan& plan) {
  start(queue, close_diagonal<T>, plan.blocks, plan.threads, closure_scratch<GpuWalk> * sizeof(T), job.problem);
}

}  // namespace gridstride::native

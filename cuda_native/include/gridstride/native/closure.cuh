// Each block closes a block of pivots of a distance matrix in registers, and may go on to update a part of the matrix.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/pivot_step.hpp>

namespace gridstride::native {

template <class Task>
__global__ void __launch_bounds__(closure_threads, 2) close_pivots(const __grid_constant__ Task task) {
  close_paths(Block{}, task, shared_memory<typename Task::Element>());
}

template <class Task>
void enqueue(const Queue& queue, const ClosureJob<Task>& job, Plan& plan) {
  plan.scratch_bytes = job.problem.scratch_size(true) * sizeof(typename Task::Element);
  start(queue, close_pivots<Task>, plan.blocks, plan.threads, plan.scratch_bytes, job.problem);
}

}  // namespace gridstride::native

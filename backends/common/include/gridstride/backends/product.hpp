// Chooses how a matrix product runs: by cuBLAS, or by the tiled, direct or rows strategy.
#pragma once

#include <gridstride/backends/gate.hpp>
#include <gridstride/backends/rows.hpp>
#include <gridstride/backends/stream.hpp>
#include <gridstride/backends/tiled.hpp>
#include <gridstride/ops/gram_problems.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/backends/cuda/cublas.hpp>
#endif

namespace gridstride::detail {

/// Turns the problem into its transpose, if the operation does not care which operand is which.
template <class Op, class T>
void transpose_if(bool wanted, ProductProblem<Op, T>& problem) {
  if constexpr (Commutes<Op>) {
    if (!wanted) return;
    std::swap(problem.a, problem.b);
    problem.sink.out = problem.sink.out.transposed();
  }
}

/// The rows engine, once for each column of the result.
template <class Exec, class Op, class T>
Plan multiply_by_rows(const Call<Exec>& call, ProductProblem<Op, T> problem, Variant variant) {
  transpose_if(problem.a.rows < problem.b.rows, problem);
  const auto& [out, alpha, beta] = problem.sink;
  const Matrix<const T>& a = problem.a;
  Matrix<const T> b = problem.b;
  const bool plain = alpha == 1 && beta == 0;
  const Matrix<T> fresh =
      plain ? out : row_major(call.workspace().template take<T>(a.rows * b.rows), b.rows, a.rows).transposed();
  // Strided vectors would cost every row of a its wide loads.
  const bool gather = b.column_stride != 1 && a.column_stride == 1 && a.rows > 8;
  const Index pitch = round_up(b.columns, access_bytes);
  const Matrix<T> dense{gather ? call.workspace().template take<T>(b.rows * pitch) : nullptr, b.rows, b.columns, pitch,
                        1};
  if (gather) {
    map_matrices(call, variant, Copy{}, dense, b);
    b = dense.read_only();
  }
  Plan plan = call.plan;
  plan.strategy = Strategy::automatic;
  Plan used;
  for (Index j = 0; j < b.rows; ++j) {
    const Matrix<const T> vector{b.row(j).data, a.rows, a.columns, 0, b.column_stride};
    used = run(call.with(plan), RowsProblem<Op, T, 2>{Fold<Op, T>(problem.op), a, vector, fresh.column(j)});
  }
  if (!plain) {
    const Blend<Op, T> blend{problem.op, alpha, beta};
    map_matrices(call, variant, BlendOnce<Op, T>{blend}, out, fresh.read_only(), (beta == 0 ? fresh : out).read_only());
  }
  used.strategy = Strategy::rows;
  return used;
}

template <class Exec, class T>
Plan multiply_by_splits(const Call<Exec>& call, const ProductProblem<Dot, T>& problem) {
  const auto& a = problem.a;
  const auto& b = problem.b;
  const auto& sink = problem.sink;
  const bool symmetric =
      a.data == b.data && a.rows == b.rows && a.row_stride == b.row_stride && a.column_stride == b.column_stride;
  return run(call, GramProblem<T, T>{{a.transposed(), b.transposed(), symmetric}, sink.out, sink.alpha, sink.beta});
}

template <class Exec, class Op, class T>
void multiply_directly(const Call<Exec>& call, ProductProblem<Op, T> problem, Plan& plan) {
  constexpr int width = Tuning<Exec>::template Tile<T>::width;
  const Device& device = call.context.device();
  transpose_if(direct_transposes(device, shape_of_pairs(problem), problem.sink.out.column_major()), problem);
  DirectJob<ProductProblem<Op, T>> job{problem, plan_direct(request_of(call), shape_of_pairs(problem), width, plan)};
  const Matrix<const T>& b = problem.b;
  const bool vectors = b.row_stride == 1 && b.rows % width == 0 && b.column_stride % width == 0;
  if (!device.is_gpu) {
    job.staged_size = b.columns <= most_staged_depth ? job.tiling.tile_length * static_cast<int>(b.columns) : 0;
  } else if (!vectors && b.columns > 0 && b.rows <= problem.a.rows && problem.a.rows >= 4096) {
    // A small b is worth a copy that vectors can read, unless the whole product costs less than a launch.
    const Index pitch = round_up(b.rows, width);
    const Matrix<T> copy{call.workspace().template take<T>(pitch * b.columns), b.rows, b.columns, 1, pitch};
    if (pitch > b.rows) {
      // The padding is read, so it is filled too.
      map_matrices(call, plan.variant, Copy{}, copy.block(b.rows, 0, pitch - b.rows, b.columns),
                   Matrix<const T>{b.data, pitch - b.rows, b.columns, 0, b.column_stride});
    }
    map_matrices(call, plan.variant, Copy{}, copy, b);
    job.problem.b = copy.read_only();
    job.padded = true;
  }
  launch(call, job, plan);
}

template <class Exec, class Op, class T>
Plan dispatch(const Call<Exec>& call, ProductProblem<Op, T> problem) {
  const PairsShape shape = shape_of_pairs(problem);
  constexpr bool plain = std::same_as<Op, Dot>;
  const Strategy preferred = product_strategy(request_of(call), shape, problem.sink.out.column_major());
  if constexpr (HasNative<Exec> && plain && std::same_as<T, float>) {
    const bool possible = shape.rows > 0 && shape.columns > 0 && shape.depth > 0;
    if (request_of(call).wants_tensor_cores(possible, tensor_product_pays(shape))) {
      transpose_if(problem.sink.out.column_major(), problem);
      return run_tensor_then_tiled(call, problem, shut_gate(call));
    }
  }
  if constexpr (HasNative<Exec> && plain) {
    if (multiply_by_cublas(call, problem, preferred)) return {.variant = Variant::vendor};
  }
  Plan plan = request_of(call).start(
      preferred,
      {Strategy::tiled, Strategy::fused, Strategy::direct, Strategy::rows, plain ? Strategy::split : Strategy::tiled},
      max_rows_threads);
  if (shape.rows == 0 || shape.columns == 0) return plan;
  if (plan.strategy == Strategy::rows) return multiply_by_rows(call, problem, plan.variant);
  if constexpr (plain) {
    if (plan.strategy == Strategy::split) return multiply_by_splits(call, problem);
  }
  if (plan.strategy == Strategy::direct) {
    multiply_directly(call, problem, plan);
  } else {
    transpose_if(problem.sink.out.column_major(), problem);
    run_tiled(call, problem, plan);
  }
  return plan;
}

}  // namespace gridstride::detail

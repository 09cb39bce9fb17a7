#pragma once

#include "harness/check.hpp"
#include "harness/product.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

struct GemmOperation {
  static Description describe() { return {.name = "gemm", .summary = "the matrix product A B", .inputs = {"A", "B"}}; }

  static bool has_vendor_variant(const Problem&) { return true; }

  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    if (extents.size() == 1) return equal_shapes(2, {extents[0], extents[0]}, layout);
    if (extents.size() != 3) throw UsageError("--shape must be N, or MxNxK for an M x K matrix times a K x N one");
    return {Shape::matrix(extents[0], extents[2], layout), Shape::matrix(extents[2], extents[1], layout)};
  }

  static Shape result_shape(const Problem& problem) {
    const Shape& a = problem.shape(0);
    const Shape b = as_vertical(problem.inputs[1]).shape;
    if (a.columns != b.rows) problem.refuse("A must have as many columns as B has rows");
    if (a.rank == 1 || problem.shape(1).rank == 1) return Shape::vector(a.rows * b.columns);
    return Shape::matrix(a.rows, b.columns, a.layout);
  }

  static double flops(const Problem& problem) {
    return 2 * double(result_shape(problem).size()) * double(problem.shape(0).columns);
  }

  template <class T>
  static Check reference(const Problem& problem) {
    // Rounding errors of random terms mostly cancel. On other data they may all add up, as the classical bound has it.
    const double classical = double(problem.shape(0).columns + 2) * epsilon<T>;
    const double tolerance = problem.is_generated() ? 16 * epsilon<T> : std::min(classical, std::sqrt(epsilon<T>));
    return check_product(problem.inputs[0], as_vertical(problem.inputs[1]), tolerance);
  }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    const Product product = as_product(x);
    gemm(on.context, on.matrix(product.a), on.matrix(product.b), on.matrix(product.c), {}, plan);
  }

  static std::vector<Peer> peers(const Problem&) {
    if constexpr (cuda_build) return {blas_gemm(), cublas_gemm()};
    return {blas_gemm()};
  }
};

}  // namespace gridstride::program

#pragma once

#include <gridstride/ops/semirings.hpp>

#include "harness/check_sampled.hpp"
#include "harness/product.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

struct GemmOperation {
  static Description describe() {
    return {"gemm",
            "the matrix product A B",
            {"A", "B"},
            {{"semiring", {"plus-times", "min-plus", "max-plus", "max-min"}}}};
  }

  static Semiring semiring_of(const Problem& problem) {
    const std::vector<std::string>& names = problem.operation->options.front().choices;
    return Semiring(std::ranges::find(names, problem.options.at("semiring")) - names.begin());
  }

  static bool has_vendor_variant(const Problem& problem) { return semiring_of(problem) == Semiring::plus_times; }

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
    const Array b = as_vertical(problem.inputs[1]);
    if (semiring_of(problem) != Semiring::plus_times)
      return check_semiring_product(semiring_of(problem), problem.inputs[0], b);
    return check_product(problem.inputs[0], b, rounding_tolerance<T>(problem));
  }

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    const Product product = as_product(x);
    const auto a = on.matrix(product.a);
    const auto b = on.matrix(product.b);
    const auto c = on.matrix(product.c);
    const Semiring semiring = semiring_of(problem);
    if (semiring == Semiring::plus_times) gemm(on.context, a, b, c, {}, plan);
    if (semiring == Semiring::min_plus) gemm(on.context, a, b, c, MinPlus{}, {}, plan);
    if (semiring == Semiring::max_plus) gemm(on.context, a, b, c, MaxPlus{}, {}, plan);
    if (semiring == Semiring::max_min) gemm(on.context, a, b, c, MaxMin{}, {}, plan);
  }

  static std::vector<Peer> peers(const Problem& problem) {
    std::vector<Peer> peers{blas_gemm()};
    if constexpr (cuda_build) peers.push_back(cublas_gemm());
    if (semiring_of(problem) != Semiring::plus_times) std::ranges::transform(peers, peers.begin(), as_yardstick);
    return peers;
  }
};

}  // namespace gridstride::program

// What the pairs engine is asked to do: hand op over k of (a[i, k], b[j, k]), for all i and j, to a sink.
#pragma once

#include <gridstride/ops/gate.hpp>
#include <gridstride/ops/row_frame.hpp>
#include <gridstride/ops/rows_problems.hpp>
#include <gridstride/ops/stream_problems.hpp>

namespace gridstride::detail {

/// Registers take at most this many steps before they are merged into the tile's totals. A sum of 256 floats
/// errs by 1.6e-5 at worst, which keeps distances inside their bound at any width.
inline constexpr int run_length = 256;

/// The frames of a and then of b, if a GPU's fused kernel is to fill them in first.
struct UnknownFrames {
  RowFrame* frames = nullptr;
  bool centred = false;
};

template <class Op, class T, class Sink>
struct PairsProblem {
  using Element = T;
  using Operation = Op;
  Op op;
  Matrix<const T> a;
  Matrix<const T> b;
  Sink sink;
  const RowFrame* a_frames = nullptr;  // If set, packing puts each row through its frame.
  const RowFrame* b_frames = nullptr;
  Gate gate = {};
  UnknownFrames unknown = {};
};

/// How a new entry of a product joins the old one, which counts only if beta is not zero.
template <class Op, class T>
struct Blend {
  Op op;
  T alpha;
  T beta;

  template <class V>
  GRIDSTRIDE_FUNCTION V operator()(V fresh) const {
    return std::same_as<Op, Dot> ? V(alpha) * fresh : fresh;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V operator()(V fresh, V old) const {
    return std::same_as<Op, Dot> ? V(alpha) * fresh + V(beta) * old : op.merge(fresh, old);
  }
};

/// Blend as one map for any beta: it ignores `old` if beta is zero.
template <class Op, class T>
struct BlendOnce {
  Blend<Op, T> blend;

  GRIDSTRIDE_FUNCTION T operator()(T fresh, T old) const { return blend.beta == 0 ? blend(fresh) : blend(fresh, old); }
};

/// Stores a matrix product.
template <class T>
struct ProductSink {
  Matrix<T> out;
  T alpha;
  T beta;
};

template <class Op, class T>
using ProductProblem = PairsProblem<Op, T, ProductSink<T>>;

template <class Op, class T>
using BlendProblem = MapProblem<BlendOnce<Op, T>, T, In<T>, In<T>>;

/// A sink that folds each row of the result, where others store it.
template <class Sink>
concept Reducing = Sink::reduces;

#define GRIDSTRIDE_GEMM_BLENDS(X) X(BlendProblem<Dot, float>) X(BlendProblem<Dot, double>)
#define GRIDSTRIDE_GEMM_PROBLEMS(X) X(ProductProblem<Dot, float>) X(ProductProblem<Dot, double>)

GRIDSTRIDE_GEMM_BLENDS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_GEMM_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail

// Puts operands in the terms that OpenBLAS and cuBLAS share: 32-bit sizes and column-major matrices.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <utility>

#include "harness/product.hpp"

namespace gridstride::program {

template <std::floating_point T, class ForFloat, class ForDouble>
auto routine_for(ForFloat for_float, ForDouble for_double) {
  return std::get < std::same_as<T, float> ? 0 : 1 > (std::pair(for_float, for_double));
}

inline bool is_blas_size(Index size) { return size > 0 && size <= std::numeric_limits<int>::max(); }

using VectorRoutine = void (*)(int length, const Operands&);

// Takes two inputs as plain vectors, if their entries then match up.
template <VectorRoutine ForFloat, VectorRoutine ForDouble>
Call bind_vectors(const Problem& problem, const Operands& operands) {
  const Shape& a = problem.shape(0);
  if (!is_blas_size(a.size()) || (!a.is_line() && a.layout != problem.shape(1).layout)) return {};
  const VectorRoutine routine = problem.dtype == Dtype::f32 ? ForFloat : ForDouble;
  return [routine, length = int(a.size()), operands] { routine(length, operands); };
}

struct BlasMatrix {
  void* data;
  bool transposed;
  int leading;

  explicit BlasMatrix(const Array& array)
      : data(array.memory.get()),
        transposed(array.shape.layout == Layout::row),
        leading(int(transposed ? array.shape.columns : array.shape.rows)) {}
};

struct BlasProduct {
  int m, n, k;
  BlasMatrix a, b, c;
};

using ProductRoutine = void (*)(const BlasProduct&);

// How a problem's operands make a product.
using Factors = Product (*)(const Operands&);

// The inner dimension stops at MostTerms.
template <ProductRoutine ForFloat, ProductRoutine ForDouble, Factors Arrange = as_product,
          int MostTerms = std::numeric_limits<int>::max()>
Call bind_product(const Problem& problem, const Operands& operands) {
  const Product given = Arrange(operands);
  const Product product = given.c.shape.layout == Layout::column ? given : given.transposed();
  const Index m = product.c.shape.rows;
  const Index n = product.c.shape.columns;
  const Index k = product.a.shape.columns;
  if (!is_blas_size(m) || !is_blas_size(n) || !is_blas_size(k)) return {};
  const BlasProduct arguments{
      int(m), int(n), std::min(int(k), MostTerms), BlasMatrix(product.a), BlasMatrix(product.b), BlasMatrix(product.c)};
  const ProductRoutine routine = problem.dtype == Dtype::f32 ? ForFloat : ForDouble;
  return [routine, arguments] { routine(arguments); };
}

// One way to V'V. Its trial takes only the first rows, because on a tall matrix the slower way can take seconds.
template <ProductRoutine ForFloat, ProductRoutine ForDouble>
Peer gram_peer(Peer peer, const std::string& method, Peer::Gives gives) {
  peer.bind = bind_product<ForFloat, ForDouble, as_gram>;
  peer.bind_trial = bind_product<ForFloat, ForDouble, as_gram, 1 << 18>;
  peer.method = method;
  peer.gives = gives;
  return peer;
}

}  // namespace gridstride::program

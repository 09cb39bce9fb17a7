// The operands of C = A B as three matrices, whichever of them are vectors.
#pragma once

#include "harness/operation.hpp"

namespace gridstride::program {

struct Product {
  Array a;
  Array b;
  Array c;

  Product transposed() const { return {b.transposed(), a.transposed(), c.transposed()}; }
};

// As in NumPy, a vector on the right is a column.
inline Array as_right_factor(const Array& b) { return b.shape.rank == 1 ? b.transposed() : b; }

inline Product as_product(const Operands& operands) {
  Product product{operands.inputs[0], as_right_factor(operands.inputs[1]), operands.output};
  product.c.shape = Shape::matrix(product.a.shape.rows, product.b.shape.columns, product.c.shape.layout);
  return product;
}

}  // namespace gridstride::program

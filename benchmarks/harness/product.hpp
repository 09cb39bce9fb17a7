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
inline Product as_product(const Operands& operands) {
  Product product{operands.inputs[0], as_vertical(operands.inputs[1]), operands.output};
  product.c.shape = Shape::matrix(product.a.shape.rows, product.b.shape.columns, product.c.shape.layout);
  return product;
}

inline Product as_inner_products(const Operands& operands) {
  return {operands.inputs[0], operands.inputs[1].transposed(), operands.output};
}

inline Product as_gram(const Operands& operands) {
  const Array v = as_vertical(operands.inputs[0]);
  return {v.transposed(), v, operands.output};
}

}  // namespace gridstride::program

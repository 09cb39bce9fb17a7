// Matrices of the kinds that defeat low precision and inner-product shortcuts. Each row is a point.
#pragma once

#include <random>

#include "support/array.hpp"

namespace suite {

class HardData {
 public:
  explicit HardData(Type type, std::uint64_t seed = std::mt19937_64::default_seed) : type_(type), engine_(seed) {}

  // From -reach to reach.
  Array whole(const Shape& shape, Index reach);
  Array normal(const Shape& shape, Real mean = 0, Real deviation = 1);
  // Uniform in [0.5, 1.5).
  Array positive(const Shape& shape);
  // Normal values, each times its own power of two from -reach to reach.
  Array wide_exponents(const Shape& shape, int reach);
  // The same, with one power for each row.
  Array rows_of_many_scales(const Shape& shape, int reach);
  // Rows take turns among `count` centres, which are normal around `offset`, and stray from them by `spread`.
  Array clusters(const Shape& shape, Index count, Real spread, Real offset = 0);
  // Normal rows, but every `period`-th is the row 2 `period` / 3 before it with one value a few last places off.
  Array near_duplicates(const Shape& shape, Index period);
  // Normal rows that shrink from 100 times their size to their own.
  Array far_to_near(const Shape& shape);

 private:
  Real next_normal() { return normal_(engine_); }
  Real next_power(int reach);

  Type type_;
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

}  // namespace suite

#include "support/hard_data.hpp"

#include <cmath>

namespace suite {

Real HardData::next_power(int reach) { return std::ldexp(1.0, std::uniform_int_distribution(-reach, reach)(engine_)); }

Array HardData::whole(const Shape& shape, Index reach) {
  std::uniform_int_distribution uniform(-reach, reach);
  return tabulated(type_, shape, [&](Index) { return uniform(engine_); });
}

Array HardData::normal(const Shape& shape, Real mean, Real deviation) {
  return tabulated(type_, shape, [&](Index) { return mean + deviation * next_normal(); });
}

Array HardData::positive(const Shape& shape) {
  std::uniform_real_distribution<double> uniform(0.5, 1.5);
  return tabulated(type_, shape, [&](Index) { return uniform(engine_); });
}

Array HardData::wide_exponents(const Shape& shape, int reach) {
  return tabulated(type_, shape, [&](Index) {
    const Real power = next_power(reach);
    return power * next_normal();
  });
}

Array HardData::rows_of_many_scales(const Shape& shape, int reach) {
  const Array powers = tabulated(Type::f64, {shape[0]}, [&](Index) { return next_power(reach); });
  return tabulated(type_, shape, [&](Index i) { return powers.values[i / shape[1]] * next_normal(); });
}

Array HardData::clusters(const Shape& shape, Index count, Real spread, Real offset) {
  const Array centres = normal({count, shape[1]}, offset);
  return tabulated(type_, shape, [&](Index i) { return centres.values[i % centres.size()] + spread * next_normal(); });
}

Array HardData::near_duplicates(const Shape& shape, Index period) {
  const Real last_place = type_ == Type::f32 ? 0x1p-23L : 0x1p-52L;
  Array points = normal(shape);
  for (Index i = period; i < shape[0]; i += period) {
    for (Index j = 0; j < shape[1]; ++j) points(i, j) = points(i - 2 * period / 3, j);
    Real& moved = points(i, i % shape[1]);
    moved = rounded(type_, moved * (1 + (1 + i % 3) * last_place));
  }
  return points;
}

Array HardData::far_to_near(const Shape& shape) {
  return tabulated(type_, shape, [&](Index i) {
    const Index row = i / shape[1];
    return (100 - Real{99} * row / shape[0]) * next_normal();
  });
}

}  // namespace suite

#include "harness/point_sets.hpp"

#include "harness/random.hpp"

namespace gridstride::program {
namespace {

// Replaces each value by move(row, column, value).
template <class Move>
void move_points(const Array& points, const Move& move) {
  const Shape& shape = points.shape;
  with_type(points.dtype, [&]<class T>(T) {
    T* values = points.data<T>();
#pragma omp parallel for schedule(static)
    for (Index i = 0; i < shape.rows; ++i) {
      for (Index j = 0; j < shape.columns; ++j) {
        T& value = values[i * shape.row_stride() + j * shape.column_stride()];
        value = T(move(i, j, value));
      }
    }
  });
}

}  // namespace

void gather_in_clusters(const Array& points, std::uint64_t seed) {
  constexpr std::uint64_t clusters = 100;
  constexpr std::uint64_t centre_seed = 100;
  move_points(points, [&](Index row, Index column, double noise) {
    const std::uint64_t cluster = random_bits(centre_seed + seed, row) % clusters;
    const double uniform = double(random_bits(centre_seed, column * clusters + cluster) >> 11) * 0x1p-53;
    return 1000 + 100 * uniform + 0.1 * noise;
  });
}

void order_far_to_near(const Array& points) {
  const double step = 100 / double(points.shape.rows);
  move_points(points,
              [&](Index row, Index, double noise) { return step * double(points.shape.rows - 1 - row) + noise; });
}

}  // namespace gridstride::program

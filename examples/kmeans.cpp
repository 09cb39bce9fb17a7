// Lloyd's k-means. The best four centres for points that fill a square lie in the middles of its quarters.
#include <gridstride/map.hpp>
#include <gridstride/neighbours.hpp>
#include <gridstride/rows.hpp>
#include <gridstride/segments.hpp>

#include <array>
#include <cstdio>

namespace gs = gridstride;
using gs::Index;
using Matrix = Kokkos::View<float**>;

/// Moves the centres until they settle, and returns the mean distance from a point to the nearest.
float kmeans(gs::Context<>& ctx, const Matrix& points, const Matrix& centres) {
  const Index size = points.extent(0), k = centres.extent(0);
  const Kokkos::View<Index**> nearest("nearest", size, 1);
  const Kokkos::View<Index*> counts("counts", k);
  const Kokkos::View<float*> moves("moves", k);
  const Matrix distances("distances", size, 1), means("means", k, centres.extent(1));

  for (int step = 0; step < 100; ++step) {
    gs::knn(ctx, points, centres, nearest, distances, gs::Euclidean{});
    gs::group_reduce(ctx, points, Kokkos::subview(nearest, Kokkos::ALL, 0), means, counts, gs::Mean{});
    // A centre that drew no points stays where it is.
    gs::map(
        ctx, gs::inputs(means, centres, gs::as_column(counts)), means,
        KOKKOS_LAMBDA(float mean, float centre, Index count) { return count > 0 ? mean : centre; });
    gs::row_distance(ctx, means, centres, moves, gs::Euclidean{});
    gs::copy(ctx, means, centres);
    if (gs::reduce(ctx, moves, gs::Max{}) < 1e-5F) break;
  }
  return gs::reduce(ctx, distances, gs::Mean{});
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  gs::Context ctx(Kokkos::DefaultExecutionSpace{});

  // Multiples of two irrational numbers fill the unit square evenly.
  const Matrix points("points", 20000, 2);
  gs::for_each(
      ctx, points.extent(0), KOKKOS_LAMBDA(Index i) {
        points(i, 0) = Kokkos::fmod(i * Kokkos::sqrt(2.0), 1.0);
        points(i, 1) = Kokkos::fmod(i * Kokkos::sqrt(3.0), 1.0);
      });

  const std::array<std::array<float, 2>, 4> guesses{{{0.1, 0.1}, {0.1, 0.3}, {0.3, 0.1}, {0.4, 0.3}}};
  const Matrix centres("centres", guesses.size(), 2);
  const auto on_host = Kokkos::create_mirror_view(centres);
  for (std::size_t c = 0; c < guesses.size(); ++c) {
    for (const int axis : {0, 1}) on_host(c, axis) = guesses[c][axis];
  }
  Kokkos::deep_copy(centres, on_host);

  const float spread = kmeans(ctx, points, centres);

  Kokkos::deep_copy(on_host, centres);
  for (std::size_t c = 0; c < guesses.size(); ++c) std::printf("centre (%.2f, %.2f)\n", on_host(c, 0), on_host(c, 1));
  std::printf("A point is %.3f from its centre on average.\n", spread);
}

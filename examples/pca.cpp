// Principal components of a simulation's snapshots, which arrive in batches and are never all in memory.
#include <gridstride/covariance.hpp>
#include <gridstride/gemm.hpp>
#include <gridstride/map.hpp>

#include <cstdio>

namespace gs = gridstride;
using gs::Index;
using Matrix = Kokkos::View<double**>;

constexpr Index cells = 64;
constexpr Index steps = 4000;
constexpr Index batch_size = 500;

/// A string that swings in its first three modes, with variances 9, 4 and 1, far from zero.
KOKKOS_INLINE_FUNCTION double displacement(Index step, Index cell) {
  const double pi = Kokkos::numbers::pi;
  double sum = 1000;
  for (int mode = 1; mode <= 3; ++mode) {
    const double shape = Kokkos::sqrt(2.0 / cells) * Kokkos::sin(pi * mode * (cell + 0.5) / cells);
    sum += (4 - mode) * Kokkos::sqrt(2.0) * Kokkos::cos(2 * pi * mode * step / steps) * shape;
  }
  return sum;
}

/// Finds the largest eigenvalue and its vector by power iteration, and takes that component out of the matrix.
double remove_component(gs::Context<>& ctx, const Matrix& covariance, const Matrix& component) {
  const Matrix image("image", cells, 1);
  gs::for_each(
      ctx, cells, KOKKOS_LAMBDA(Index cell) { component(cell, 0) = 1.0 / (1 + cell); });
  double variance = 0;
  for (int iteration = 0; iteration < 50; ++iteration) {
    gs::gemm(ctx, covariance, component, image);
    variance = gs::norm(ctx, image);
    gs::map(
        ctx, image, component, KOKKOS_LAMBDA(double x) { return x / variance; });
  }
  gs::gram(ctx, gs::transposed(component), covariance, {.alpha = -variance, .beta = 1});
  return variance;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  gs::Context ctx(Kokkos::DefaultExecutionSpace{});

  gs::Moments moments(ctx, cells);
  const Kokkos::View<float**> batch("batch", batch_size, cells);
  for (Index first = 0; first < steps; first += batch_size) {
    gs::for_each(
        ctx, {batch_size, cells},
        KOKKOS_LAMBDA(Index row, Index cell) { batch(row, cell) = displacement(first + row, cell); });
    moments.add(ctx, batch);
  }

  const Matrix covariance("covariance", cells, cells), component("component", cells, 1);
  moments.covariance(ctx, covariance, {.ddof = 0});
  const double total = gs::map_reduce(
      ctx, gs::indices(cells), KOKKOS_LAMBDA(Index cell) { return covariance(cell, cell); }, gs::Sum{});
  for (int number = 1; number <= 3; ++number) {
    const double variance = remove_component(ctx, covariance, component);
    std::printf("component %d: variance %.3f, %.1f%% of the total\n", number, variance, 100 * variance / total);
  }
}

// The distances between the rows of two matrices, on whichever device Kokkos was built for.
#include <gridstride/reduce.hpp>
#include <gridstride/rows.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  gridstride::Context ctx(Kokkos::DefaultExecutionSpace{});

  const int rows = 100000;
  const Kokkos::View<float**> a("a", rows, 16), b("b", rows, 16);
  const Kokkos::View<float*> distances("distances", rows);
  Kokkos::deep_copy(a, 1.0F);
  Kokkos::deep_copy(b, 4.0F);

  gridstride::row_distance(ctx, a, b, distances, gridstride::Euclidean{});
  const float mean = gridstride::reduce(ctx, distances, gridstride::Mean{});
  std::printf("The rows are %.4f apart on average.\n", mean);
}

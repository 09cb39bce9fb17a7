// Cholesky QR2: A = QR for a tall matrix whose rows are spread over the ranks. Only small Gram matrices travel.
#include <gridstride/gemm.hpp>
#include <gridstride/map.hpp>
#include <gridstride/mpi/products.hpp>
#include <gridstride/wrap.hpp>

#include <cmath>
#include <cstdio>

namespace gs = gridstride;
using gs::Index;
using Matrix = Kokkos::View<double**>;

constexpr Index all_rows = 100000;
constexpr Index columns = 8;

/// Finds the upper triangular r with r'r = gram, and its inverse. They are small, so the host does it.
void cholesky(const Matrix& gram, const Matrix& r, const Matrix& inverse) {
  const auto g = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, gram);
  const auto u = Kokkos::create_mirror(r), v = Kokkos::create_mirror(inverse);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i <= j; ++i) {
      double rest = g(i, j);
      for (Index k = 0; k < i; ++k) rest -= u(k, i) * u(k, j);
      u(i, j) = i < j ? rest / u(i, i) : std::sqrt(rest);
    }
    for (Index i = j; i >= 0; --i) {
      double rest = i == j ? 1 : 0;
      for (Index k = i + 1; k <= j; ++k) rest -= u(i, k) * v(k, j);
      v(i, j) = rest / u(i, i);
    }
  }
  Kokkos::deep_copy(r, u);
  Kokkos::deep_copy(inverse, v);
}

/// One pass. It loses orthogonality as the square of a's condition number, which a second pass restores.
void cholesky_qr(gs::mpi::Communicator<>& world, const Matrix& a, const Matrix& q, const Matrix& r) {
  const Matrix gram("gram", columns, columns), inverse("inverse", columns, columns);
  gs::mpi::gram(world, a, gram);
  cholesky(gram, r, inverse);
  gs::gemm(world.context(), a, inverse, q);
}

void factor_powers() {
  gs::Context ctx(Kokkos::DefaultExecutionSpace{});
  gs::mpi::Communicator world(ctx, MPI_COMM_WORLD);

  // Column j is x^j between 0 and 1, so those of Q are Legendre's polynomials.
  const Index first = all_rows * world.rank() / world.size();
  const Index rows = all_rows * (world.rank() + 1) / world.size() - first;
  const Matrix a("a", rows, columns), rough_q("rough q", rows, columns), q("q", rows, columns);
  gs::for_each(
      ctx, {rows, columns}, KOKKOS_LAMBDA(Index i, Index j) {
        a(i, j) = Kokkos::pow((first + i + 0.5) / all_rows, double(j)) / Kokkos::sqrt(double(all_rows));
      });

  const Matrix r1("r1", columns, columns), r2("r2", columns, columns), r("r", columns, columns);
  cholesky_qr(world, a, rough_q, r1);
  cholesky_qr(world, rough_q, q, r2);
  gs::gemm(ctx, r2, r1, r);

  const Matrix identity("identity", columns, columns);
  Kokkos::deep_copy(gs::wrap_vector(ctx, identity.data(), columns, columns + 1), 1.0);
  gs::mpi::gram(world, q, identity, {.alpha = 1, .beta = -1});
  gs::gemm(ctx, q, r, a, {.alpha = 1, .beta = -1});
  const double skew = gs::norm(ctx, identity), residual = std::sqrt(gs::mpi::dot(world, a, a));

  if (world.rank() != 0) return;
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, r);
  std::printf("The diagonal of R is");
  for (Index j = 0; j < columns; ++j) std::printf(" %.3e", on_host(j, j));
  std::printf(".\nQ'Q - I is %s 1e-13.\n", skew < 1e-13 ? "below" : "above");
  std::printf("QR - A is %s 1e-11.\n", residual < 1e-11 ? "below" : "above");
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  factor_powers();
  Kokkos::finalize();
  MPI_Finalize();
}

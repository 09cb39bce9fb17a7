// Times each MPI call on CPU ranks that share out a fixed number of rows, beside the same work with no communication.
// Prints one CSV line for each call; run it with several numbers of ranks.
#include <gridstride/mpi.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <vector>

namespace gridstride::scaling {

using Exec = Kokkos::DefaultHostExecutionSpace;
template <class Data>
using Array = Kokkos::View<Data, Kokkos::LayoutRight, Exec>;

constexpr Index columns = 64;
constexpr Index groups = 1024;
constexpr Index queries = 256;
constexpr Index k = 10;

/// Values in [0, 1) that depend on the global row alone, so any number of ranks holds the same matrix.
Array<float**> make_rows(Index first, Index count) {
  Array<float**> rows("rows", count, columns);
  for (Index at = 0; at < count * columns; ++at) {
    auto bits = static_cast<std::uint64_t>(first * columns + at + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 29U) * 0xBF58476D1CE4E5B9U;
    rows.data()[at] = static_cast<float>(bits >> 40U) * 0x1p-24F;
  }
  return rows;
}

/// The median, over the repeats, of the slowest rank's time.
double milliseconds(int repeats, const std::function<void()>& call) {
  call();
  std::vector<double> times(repeats);
  for (double& time : times) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    call();
    Kokkos::fence();
    time = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, times.data(), repeats, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  std::ranges::sort(times);
  return 1e3 * times[repeats / 2];
}

void run(Index rows, int repeats) {
  Context<Exec> context;
  mpi::Communicator world(context, MPI_COMM_WORLD);
  const Index first = rows * world.rank() / world.size();
  const Index own = rows * (world.rank() + 1) / world.size() - first;
  const auto v = make_rows(first, own);
  const auto q = make_rows(rows + first, own);
  const auto points = make_rows(2 * rows, queries);
  const Array<int*> labels("labels", own);
  for (Index row = 0; row < own; ++row) labels(row) = static_cast<int>(q(row, 0) * groups);
  const Array<float**> total("total", 1, 1);
  const Array<float**> square("square", columns, columns);
  const Array<float**> means("means", groups, columns);
  const Array<float**> distances("distances", queries, k);
  const Array<Index**> indices("indices", queries, k);

  if (world.rank() == 0) std::puts("call,ranks,threads,rows,ms,local_ms,bytes_sent,norm");
  // The result's norm is the same for any number of ranks, up to rounding.
  const auto measure = [&](const char* name, const Array<float**>& result, const auto& local, const auto& whole) {
    const double local_time = milliseconds(repeats, [&] { local(context); });
    const Index before = world.bytes_sent();
    const double time = milliseconds(repeats, [&] { whole(world); });
    if (world.rank() != 0) return;
    std::printf("%s,%d,%d,%lld,%.3f,%.3f,%lld,%.6g\n", name, world.size(), Exec().concurrency(),
                static_cast<long long>(rows), time, local_time,
                static_cast<long long>((world.bytes_sent() - before) / (repeats + 1)), norm(context, result));
  };
  const auto measure_both = [&](const char* name, const Array<float**>& result, const auto& call) {
    measure(name, result, call, call);
  };
  measure_both("reduce", total, [&](auto& on) { total(0, 0) = reduce(on, v, Sum{}); });
  measure_both("gram", square, [&](auto& on) { gram(on, v, square); });
  measure(
      "inner_products", square, [&](auto& on) { gemm(on, transposed(q), v, square); },
      [&](auto& on) { inner_products(on, q, v, square); });
  measure_both("covariance", square, [&](auto& on) { covariance(on, v, square); });
  measure_both("group_reduce", means, [&](auto& on) { group_reduce(on, v, labels, means, Mean{}); });
  measure_both("knn", distances, [&](auto& on) { knn(on, points, v, indices, distances, Euclidean{}); });
}

}  // namespace gridstride::scaling

int main(int argc, char** argv) {
  gridstride::Index rows = 1 << 20;
  int repeats = 5;
  CLI::App app("Times gridstride's MPI calls on f32 rows of 64 columns");
  app.add_option("--rows", rows, "Rows of all ranks together")->check(CLI::Range(1, 1 << 30))->capture_default_str();
  app.add_option("--repeats", repeats, "Timed runs of each call")->check(CLI::Range(1, 100'000))->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  try {
    const Kokkos::ScopeGuard kokkos;
    gridstride::scaling::run(rows, repeats);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}

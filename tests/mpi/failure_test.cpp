// What goes wrong on one rank throws on all, touches no output, and leaves the Communicator usable.
#include <gridstride/mpi.hpp>

#include "fixture.hpp"

namespace suite {
namespace {

class Failure : public Ranks {
 protected:
  void expect_refusal(const std::function<void()>& call, const std::vector<std::string>& words) {
    std::string message = "nothing was thrown";
    try {
      call();
    } catch (const gridstride::Error& error) {
      message = error.what();
    }
    for (const std::string& word : words) EXPECT_NE(message.find(word), std::string::npos) << word << " in " << message;
    EXPECT_EQ(read(out), std::vector<float>(16, 7));
    EXPECT_EQ(read(indices), std::vector<Index>(16, 7));
    EXPECT_EQ(mpi::dot(world, rows, rows), 16 * size) << "after " << message;
  }

  // The first rows and columns of a 4 x 4 matrix.
  template <class T>
  static Matrix<T> part(const Matrix<T>& matrix, Index height, Index width) {
    return Matrix<T>(matrix.data(), height, width);
  }

  const bool last = rank == size - 1;
  const std::string on_last = "on rank " + std::to_string(size - 1);
  const Matrix<float> rows = filled<float>(4, 4, 1);
  const Matrix<float> out = filled<float>(4, 4, 7);
  const Matrix<Index> indices = filled<Index>(4, 4, 7);
  const Vector<int> labels{"labels", 4};
  const gridstride::Euclidean euclidean{};
};

class Disagreement : public Failure {
 protected:
  void SetUp() override {
    if (size == 1) GTEST_SKIP() << "one rank cannot disagree";
  }

  const Index n = last ? 3 : 4;
  const std::string who = "ranks 0 and " + std::to_string(size - 1);
};

TEST_F(Disagreement, OnShapes) {
  const auto v = part(rows, 4, n);
  const auto square = part(out, n, n);
  expect_refusal([&] { mpi::gram(world, v, square); }, {"mpi::gram", who, "4 and 3"});
  expect_refusal([&] { mpi::inner_products(world, rows, v, part(out, 4, n)); }, {"mpi::inner_products", "4 and 3"});
  expect_refusal([&] { mpi::covariance(world, v, square); }, {"mpi::covariance", who, "columns: 4 and 3"});
  expect_refusal([&] { mpi::reduce(world, v, gridstride::Sum{}); }, {"mpi::reduce", "columns: 4 and 3"});
  expect_refusal([&] { mpi::dot(world, v, v); }, {"mpi::dot", who, "columns: 4 and 3"});
  const Vector<float> line("line", 4);
  expect_refusal([&] { last ? mpi::dot(world, line, line) : mpi::dot(world, rows, rows); },
                 {"mpi::dot", who, "dimensions: 2 and 1"});
  expect_refusal([&] { mpi::group_reduce(world, rows, labels, part(out, n, 4), gridstride::Sum{}); },
                 {"mpi::group_reduce", "out: 4 and 3"});
  expect_refusal([&] { mpi::knn(world, rows, rows, part(indices, 4, n), part(out, 4, n), euclidean); },
                 {"mpi::knn", "k: 4 and 3"});
  expect_refusal([&] { mpi::knn(world, part(rows, n, 4), rows, part(indices, n, 4), part(out, n, 4), euclidean); },
                 {"mpi::knn", "queries: 4 and 3"});
}

TEST_F(Disagreement, OnOptions) {
  expect_refusal([&] { mpi::gram(world, rows, out, {.beta = last ? 1.0 : 0.0}); }, {who, "beta"});
  expect_refusal([&] { mpi::covariance(world, rows, out, {.ddof = last ? 0 : 1}); }, {"ddof: 1 and 0"});
  expect_refusal([&] { mpi::knn(world, rows, rows, indices, out, gridstride::Minkowski{last ? 3.0 : 4.0}); }, {"on p"});
  expect_refusal([&] { const World other(context, MPI_COMM_WORLD, {.round_bytes = n}); }, {"round_bytes: 4 and 3"});
}

TEST_F(Disagreement, OnTheQueriesOrTheWeights) {
  // The same values in other places.
  const Table<float> own(4, 4, [&](Index i, Index j) { return static_cast<double>(last ? i : j); });
  expect_refusal([&] { mpi::knn(world, own.view, rows, indices, out, euclidean); }, {who, "values of the queries"});
  const auto weighted = gridstride::weighted(euclidean, own.elements({0, 4}));
  expect_refusal([&] { mpi::knn(world, rows, rows, indices, out, weighted); }, {who, "values of the weights"});

  const Matrix<Index> found("found", 4, 1);
  const Matrix<float> distances("distances", 4, 1);
  const auto other_layout = gridstride::transposed(own.view);
  last ? mpi::knn(world, other_layout, rows, found, distances, euclidean)
       : mpi::knn(world, own.view, rows, found, distances, euclidean);
  EXPECT_TRUE(near(read(distances), std::vector<double>(4, std::sqrt(6.0)), 1e-6));
}

TEST_F(Disagreement, OnTheCallOrItsTypes) {
  expect_refusal([&] { last ? mpi::knn(world, rows, rows, indices, out, euclidean) : mpi::gram(world, rows, out); },
                 {who, "which call"});
  const Matrix<double> wide("wide", 4, 4);
  expect_refusal([&] { last ? mpi::gram(world, rows, wide) : mpi::gram(world, rows, out); }, {who, "types"});
}

TEST_F(Failure, BadArgumentsOnOneRank) {
  const auto v = last ? part(rows, 4, 3) : rows;
  expect_refusal([&] { mpi::gram(world, v, out); }, {"mpi::gram", on_last, "4 x 3"});
  expect_refusal([&] { mpi::knn(world, rows, v, indices, out, euclidean); }, {"mpi::knn", on_last, "base"});
  expect_refusal([&] { mpi::covariance(world, last ? out : rows, out); }, {"mpi::covariance", on_last, "overlap"});
  expect_refusal([&] { mpi::group_reduce(world, part(rows, last ? 3 : 4, 4), labels, out, gridstride::Sum{}); },
                 {"mpi::group_reduce", on_last, "labels"});
  expect_refusal([&] { mpi::gram(world, rows, out, {}, {.threads = last ? -32 : 0}); }, {on_last, "-32"});
  expect_refusal([&] { world.first_row(last ? -1 : 1); }, {on_last, "-1"});
}

TEST_F(Failure, NoMemoryOnOneRank) {
  gridstride::Context<> cramped;
  World others(cramped, MPI_COMM_WORLD);
  if (last) cramped.use_workspace(Vector<char>());
  expect_refusal([&] { mpi::covariance(others, rows, out); }, {on_last, "out of memory"});
  expect_refusal([&] { mpi::knn(others, rows, rows, indices, out, euclidean); }, {on_last, "out of memory"});
  cramped.release_workspace();
  EXPECT_EQ(mpi::dot(others, rows, rows), 16 * size);
}

TEST_F(Failure, BadCommunicatorsAndOptions) {
  expect_refusal([&] { const World other(context, MPI_COMM_NULL); }, {"MPI_COMM_NULL"});
  expect_refusal([&] { const World other(context, MPI_COMM_WORLD, {.round_bytes = 0}); }, {"round_bytes is 0"});
}

using Embedding = Failure;

int allocations = 0;

TEST_F(Embedding, SuppliedWorkspaceAndNoAllocationOnceWarm) {
  const auto calls = [&] {
    mpi::gram(staged, rows, out);
    mpi::group_reduce(staged, rows, labels, out, gridstride::Sum{});
    mpi::covariance(staged, rows, out);
    mpi::knn(staged, rows, rows, indices, out, euclidean);
  };
  context.use_workspace(Vector<char>("workspace", context.workspace_for(calls)));
  EXPECT_EQ(read(out), std::vector<float>(16, 7));
  EXPECT_EQ(staged.bytes_sent(), 0);
  calls();
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++allocations; });
  calls();
  EXPECT_EQ(allocations, 0);
  const Vector<int> seen("seen", 1);
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  EXPECT_EQ(allocations, 1) << "the callback sees nothing";
}

}  // namespace
}  // namespace suite

// Sizes past the limits of 32-bit indices, of a GPU's grid and of f32 counting. They take gigabytes or many seconds.
#include <unistd.h>

#include "calls/semiring_calls.hpp"
#include "calls/user_calls.hpp"
#include "neighbour_fixture.hpp"
#include "support/fixture.hpp"

namespace suite {
namespace {

using Large = BackendTest;

TEST_P(Large, CountsMoreThan2To32Indices) {
  const Index n = (Index{1} << 32) + 7;
  EXPECT_EQ(call::count_indices(session, n, 0), n);
  EXPECT_EQ(call::count_indices(session, n, n - 9), 9);
}

TEST_P(Large, SumsMoreHalvesThanF32CanCount) {
  for (const Layout& layout : {row_major, column_major}) {
    SCOPED_TRACE(layout.name);
    Placed halves(session, Placed::Role::input, type, {Index{1} << 25, 2}, layout);
    halves.fill(0.5);
    const Placed sums = output(Shape{2});
    call::reduce_axis(session, halves, 0, sums, Reduction::sum);
    EXPECT_TRUE(matches(sums.read(), exactly({16'777'216, 16'777'216})));
    EXPECT_EQ(call::reduce(session, halves, Reduction::sum).value, 33'554'432);
  }
}

TEST_P(Large, WritesEveryEntryOfMoreThan65535Tiles) {
  const Index n = 8'388'481;
  const Array positions = tabulated(type, {n, 1}, [](Index i) { return i; });
  const Expected expected = exactly(positions.values);
  const Placed column = input(positions);
  const Operand row{type, column.data, {1, n}, {n, 1}};
  const Placed one = input(constant({1, 1}, 1));

  const Placed distances = output(Shape{n});
  call::row_distance(session, column, input(constant({1}, 0)), distances, Metric::euclidean);
  EXPECT_TRUE(matches(distances.read(), expected));

  for (const Plan& plan :
       {Plan{}, {.strategy = Strategy::tiled}, {.strategy = Strategy::fused}, {.strategy = Strategy::direct}}) {
    SCOPED_TRACE(to_string(plan));
    const Placed tall = output({n, 1});
    call::gemm(session, column, one, tall, {}, plan);
    EXPECT_TRUE(matches(tall.read(), expected));
    const Placed wide = output({1, n});
    call::gemm(session, one, row, wide, {}, plan);
    EXPECT_TRUE(matches(wide.read(), expected));
  }
}

TEST_P(Large, DistancesAndMinPlusOverMoreThan65535Tiles) {
  const Index n = 8'388'481;
  const Array positions = tabulated(type, {n, 1}, [](Index i) { return i; });
  const Expected expected = exactly(positions.values);
  const Placed points = input(positions);
  const Placed origin = input(constant({1, 1}, 0));
  for (const Plan& plan : tiled_and_fused({{}})) {
    SCOPED_TRACE(to_string(plan));
    const Placed tall = output({n, 1});
    call::pairwise_distance(session, points, origin.operand(), tall, Metric::euclidean, plan);
    EXPECT_TRUE(matches(tall.read(), expected));
    const Placed wide = output({1, n});
    call::pairwise_distance(session, origin, points.operand(), wide, Metric::euclidean, plan);
    EXPECT_TRUE(matches(wide.read(), expected));
    const Placed sums = output({n, 1});
    call::semiring_gemm(session, points, origin, sums, Semiring::min_plus, false, plan);
    EXPECT_TRUE(matches(sums.read(), expected));
  }
  const Placed count(session, Placed::Role::output, Type::i64, {1}, row_major);
  call::pairwise_reduce(session, origin, points.operand(), count, Metric::euclidean,
                        {Reducer::Kind::count_within, n - 3.0});
  EXPECT_TRUE(matches(count.read(), exactly({n - 2})));
}

// A CPU writes these with stores that go round the cache and need alignment.
TEST_P(Large, OutputsThatOutgrowTheCache) {
  const Index side = 3008;
  const Index n = side * side + 5;
  const Array positions = tabulated(type, {n}, [](Index i) { return i; });
  const Expected expected = exactly(positions.values);
  const Placed line = input(positions);
  const Placed points = input(tabulated(type, {n, 2}, [](Index i) { return i % 2 == 0 ? i / 2 : 0; }));
  for (const Layout& layout : {row_major, misaligned}) {
    const Placed copied = output(Shape{n}, layout);
    call::copy(session, line, copied);
    EXPECT_TRUE(matches(copied.read(), expected)) << "copy, " << layout.name;
    const Placed sums = output(Shape{n}, layout);
    call::reduce_axis(session, points, 1, sums, Reduction::sum);
    EXPECT_TRUE(matches(sums.read(), expected)) << "reduce_axis, " << layout.name;
  }

  // Rows (i, 1) times columns (side, j).
  const Placed a = input(tabulated(type, {side, 2}, [](Index i) { return i % 2 == 0 ? i / 2 : 1; }));
  const Placed b = input(tabulated(type, {2, side}, [&](Index i) { return i < side ? side : i - side; }));
  for (const Strategy strategy : {Strategy::tiled, Strategy::fused, Strategy::direct}) {
    const Placed c = output({side, side});
    call::gemm(session, a, b, c, {}, {.strategy = strategy});
    EXPECT_TRUE(matches(c.read(), {expected.begin(), expected.begin() + side * side})) << to_string(strategy);
  }
}

// How many elements of an f32 vector differ from expected(position). A matrix too large to copy is checked line by
// line.
template <class F>
Index count_wrong(const Session& session, const std::byte* line, Index length, const F& expected) {
  std::vector<float> values(length);
  session.transfer(values.data(), line, values.size() * sizeof(float));
  Index wrong = 0;
  for (Index j = 0; j < length; ++j) wrong += static_cast<Index>(values[j] != static_cast<float>(expected(j)));
  return wrong;
}

template <class F>
Index count_wrong(const Session& session, const Operand& matrix, const F& expected) {
  Index wrong = 0;
  for (Index i = 0; i < matrix.shape[0]; ++i) {
    wrong += count_wrong(session, matrix.slice(0, i, 1).data, matrix.shape[1], [&](Index j) { return expected(i, j); });
  }
  return wrong;
}

bool has_room(const Session& session, std::size_t bytes) {
  return session.backend().is_gpu ||
         2 * bytes <= static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

TEST_P(Large, MoreThan2To31Distances) {
  const Index n = 46'400;
  const std::size_t bytes = n * n * sizeof(float);
  if (!has_room(session, bytes)) GTEST_SKIP() << "needs " << 2 * bytes << " bytes of memory";
  const std::shared_ptr<std::byte> memory = session.allocate(bytes);
  const Operand matrix{type, memory.get(), {n, n}, {n, 1}};
  // Each call has its own spacing, so that it cannot pass on what the one before it wrote.
  const auto points = [&](Index count, Index spacing) {
    return input(tabulated(type, {count, 1}, [&](Index i) { return spacing * i; }));
  };

  call::pairwise_distance(session, points(n, 1), points(n, 1).operand(), matrix, Metric::cityblock);
  EXPECT_EQ(count_wrong(session, matrix, [](Index i, Index j) { return std::abs(i - j); }), 0);
  call::pairwise_distance(session, points(n, 2), {}, matrix, Metric::cityblock);
  EXPECT_EQ(count_wrong(session, matrix, [](Index i, Index j) { return 2 * std::abs(i - j); }), 0);

  const Index m = 65'600;
  const Operand condensed{type, memory.get(), {m * (m - 1) / 2}, {1}};
  call::pairwise_distance(session, points(m, 3), {}, condensed, Metric::cityblock);
  Index wrong = 0;
  for (Index i = 1, first = 0; i < m; first += m - i++) {
    wrong += count_wrong(session, condensed.slice(0, first, 1).data, m - i, [](Index j) { return 3 * (j + 1); });
  }
  EXPECT_EQ(wrong, 0);
}

TEST_P(Large, MoreThan2To31Elements) {
  const Index n = 46'400;
  const std::size_t bytes = n * n * sizeof(float);
  if (!has_room(session, bytes)) GTEST_SKIP() << "needs " << 2 * bytes << " bytes of memory";
  const std::shared_ptr<std::byte> memory = session.allocate(bytes);
  const Operand matrix{type, memory.get(), {n, n}, {n, 1}};

  // Rows (i, 1) times columns (1, -j).
  const Placed a = input(tabulated(type, {n, 2}, [](Index i) { return i % 2 == 0 ? i / 2 : 1; }));
  const Placed b = input(tabulated(type, {2, n}, [&](Index i) { return i < n ? 1 : n - i; }));
  call::gemm(session, a, b, matrix);
  call::add(session, matrix, matrix, matrix);
  EXPECT_EQ(count_wrong(session, matrix, [](Index i, Index j) { return 2 * (i - j); }), 0);

  const Reduced greatest = call::reduce(session, matrix, Reduction::argmax);
  EXPECT_EQ(greatest.value, 2 * (n - 1));
  EXPECT_EQ(greatest.index, (n - 1) * n);

  for (const int axis : {0, 1}) {
    const Placed maxima = output(Shape{n});
    call::reduce_axis(session, matrix, axis, maxima, Reduction::max);
    const Array expected = tabulated(type, {n}, [&](Index i) { return 2 * (axis == 1 ? i : n - 1 - i); });
    EXPECT_TRUE(matches(maxima.read(), exactly(expected.values))) << "axis " << axis;
  }
}

RUN_SUITE_ON(Large, targets({Type::f32}));

using LargeSearch = NeighbourTest;

TEST_P(LargeSearch, StoresTheDistancesInOverlappingBatches) {
  constexpr Index queries = 131;
  const Placed points = input(tabulated(type, {1'100'000, 1}, [](Index i) { return i; }));
  const Neighbours found = find(points.slice(0, 0, queries), points, 2, Metric::cityblock,
                                {.strategy = Strategy::stored}, {.skip_self = true});
  const auto beside = [](Index i) { return i < 2 ? i + 1 : i / 2 + (i % 2 == 0 ? -1 : 1); };
  EXPECT_TRUE(matches(found.indices, exactly(tabulated(Type::f64, {queries, 2}, beside).values)));
  const auto apart = [](Index i) { return i == 1 ? 2 : 1; };
  EXPECT_TRUE(matches(found.distances, exactly(tabulated(type, {queries, 2}, apart).values)));
}

RUN_SUITE_ON(LargeSearch, targets(floating_types));

}  // namespace
}  // namespace suite

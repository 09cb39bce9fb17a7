// The public calls on the View types that applications use. The other tests reach them through LayoutStride alone.
#include <gridstride/covariance.hpp>
#include <gridstride/elementwise.hpp>
#include <gridstride/gemm.hpp>
#include <gridstride/reduce.hpp>
#include <gridstride/rows.hpp>
#include <gridstride/wrap.hpp>

#include "support/fixture.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite {

struct LacksMerge {
  template <class V>
  V identity() const;
  double step(double sum, double x) const;
  double finish(double sum) const;
};

struct WellFormed : LacksMerge {
  double merge(double x, double y) const;
};

static_assert(gridstride::Reduction<WellFormed, double> && !gridstride::Reduction<LacksMerge, double>);
static_assert(gridstride::Metric<gridstride::Euclidean, float> && !gridstride::Metric<WellFormed, double>);

namespace {

using gridstride::Context;
using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;
using Floats = std::vector<float>;

#define COMPILES(call) int(requires(Context<Exec> & ctx, Input a, Matrix c, Line v, Scalar x) { gridstride::call; })

// How many of the calls compile with inputs in one memory space and outputs in another.
template <class Exec, class From, class To, class Out = float>
constexpr int calls_that_compile() {
  using Input = Kokkos::View<const float**, LayoutRight, From>;
  using Matrix = Kokkos::View<Out**, LayoutRight, To>;
  using Line = Kokkos::View<Out*, LayoutRight, To>;
  using Scalar = Kokkos::View<Out, LayoutRight, To>;
  return COMPILES(copy(ctx, a, c)) + COMPILES(add(ctx, a, a, c)) + COMPILES(axpy(ctx, 1.0F, a, c)) +
         COMPILES(reduce(ctx, a, x, gridstride::Sum{})) + COMPILES(dot(ctx, a, a, x)) + COMPILES(norm(ctx, a, x)) +
         COMPILES(row_distance(ctx, a, a, v, gridstride::Euclidean{})) +
         COMPILES(reduce_axis(ctx, a, 0, v, gridstride::Sum{})) + COMPILES(gemm(ctx, a, a, c));
}

using Host = Kokkos::DefaultHostExecutionSpace;
static_assert(calls_that_compile<Host, Kokkos::HostSpace, Kokkos::HostSpace>() == 9);
static_assert(calls_that_compile<Host, Kokkos::HostSpace, Kokkos::HostSpace, const float>() == 0);
#ifdef KOKKOS_ENABLE_CUDA
static_assert(calls_that_compile<Kokkos::Cuda, Kokkos::CudaSpace, Kokkos::CudaSpace>() == 9);
static_assert(calls_that_compile<Kokkos::Cuda, Kokkos::HostSpace, Kokkos::CudaSpace>() == 0);
static_assert(calls_that_compile<Kokkos::Cuda, Kokkos::CudaSpace, Kokkos::HostSpace>() == 0);
static_assert(calls_that_compile<Host, Kokkos::CudaSpace, Kokkos::HostSpace>() == 0);
#endif

// Managed Views, filled and read in memory order.
template <class Exec>
class ManagedViews {
 public:
  ManagedViews(const Session& session, Context<Exec>& context)
      : session_(session), context_(context), plan_(session.on_backend({})) {}

  void every_rank() const {
    const auto scalar = make<float, LayoutRight>({7});
    const auto result = make<float, LayoutRight>({0});
    gridstride::add(context_, scalar, scalar, result, plan_);
    EXPECT_EQ(read(result), Floats{14});
    EXPECT_EQ(gridstride::reduce(context_, scalar, gridstride::Sum{}, plan_), 7);

    const auto vector = make<float*, LayoutRight>({3, 4}, 2);
    EXPECT_EQ(gridstride::norm(context_, vector, plan_), 5);

    const auto right = make<float***, LayoutRight>({0, 1, 2, 3, 4, 5, 6, 7}, 2, 2, 2);
    const auto left = make<float***, LayoutLeft>(Floats(8), 2, 2, 2);
    gridstride::copy(context_, right, left, plan_);
    EXPECT_EQ(read(left), (Floats{0, 4, 2, 6, 1, 5, 3, 7}));
  }

  void constant_and_fixed_extents() const {
    using Memory = typename Exec::memory_space;
    const Kokkos::View<const float**, LayoutLeft, Memory> a = make<float**, LayoutLeft>({1, 4, 2, 5, 3, 6}, 2, 3);
    const auto b = make<float* [3], LayoutRight>({1, 2, 3, 0, 2, 6}, 2);
    const auto out = make<float*, LayoutRight>({0, 0}, 2);
    gridstride::reduce_axis(context_, a, 1, out, gridstride::Sum{}, plan_);
    EXPECT_EQ(read(out), (Floats{6, 15}));
    gridstride::row_distance(context_, a, b, out, gridstride::Euclidean{}, plan_);
    EXPECT_EQ(read(out), (Floats{0, 5}));
    EXPECT_EQ(gridstride::dot(context_, a, b, plan_), 60);
  }

  void subviews() const {
    const auto matrix = make<float**, LayoutRight>({1, 2, 3, 4, 5, 6}, 2, 3);
    gridstride::axpy(context_, 10.0F, Kokkos::subview(matrix, Kokkos::ALL, 0), Kokkos::subview(matrix, Kokkos::ALL, 2),
                     plan_);
    EXPECT_EQ(read(matrix), (Floats{1, 2, 13, 4, 5, 46}));
  }

  void transposes() const {
    const auto a = make<float**, LayoutRight>({1, 2, 3, 4, 5, 6}, 2, 3);
    const auto b = make<float**, LayoutLeft>({1, 0, 1, 1}, 2, 2);
    const auto c = make<float**, LayoutRight>(Floats(6, 1), 3, 2);
    gridstride::gemm(context_, gridstride::transposed(a), b, c, {.alpha = 2, .beta = 1}, plan_);
    EXPECT_EQ(read(c), (Floats{3, 11, 5, 15, 7, 19}));
    gridstride::gemm(context_, b, a, gridstride::transposed(c));
    EXPECT_EQ(read(c), (Floats{5, 4, 7, 5, 9, 6}));
  }

  void never_allocated() const {
    const Kokkos::View<float*, LayoutRight, typename Exec::memory_space> none;
    gridstride::copy(context_, none, none, plan_);
    EXPECT_EQ(gridstride::reduce(context_, none, gridstride::ArgMin{}, plan_).index, -1);
  }

  void moved_context() const {
    static_assert(!std::is_copy_constructible_v<Context<Exec>>);
    const auto ones = make<float*, LayoutRight>(Floats(100'000, 1), 100'000);
    auto first = std::make_unique<Context<Exec>>(context_.execution_space());
    EXPECT_EQ(gridstride::dot(*first, ones, ones, plan_), 100'000);
    const std::size_t workspace = first->workspace_bytes();
    Context<Exec> second(std::move(*first));
    first.reset();
    EXPECT_EQ(second.workspace_bytes(), workspace);
    // A larger state, so that the workspace must grow in its new home.
    EXPECT_EQ(gridstride::reduce(second, ones, gridstride::Variance{}, plan_), 0);
  }

  void wrapped_pointers() const {
    const auto memory = make<float*, LayoutRight>({1, 2, 3, 99, 4, 5, 6, 99, 0, 0, 0, 0, 0}, 13);
    const float* in = memory.data();
    float* out = memory.data() + 8;
    gridstride::gemm(context_, wrap_row_major(context_, in, 2, 3, 4), wrap_column_major(context_, in, 3, 2, 4),
                     wrap_row_major(context_, out, 2, 2), {}, plan_);
    gridstride::reduce(context_, wrap_vector(context_, in, 2, 4), wrap_scalar(context_, out + 4), gridstride::Sum{},
                       plan_);
    EXPECT_EQ(read(memory), (Floats{1, 2, 3, 99, 4, 5, 6, 99, 14, 32, 32, 77, 5}));

    const float* null = nullptr;
    EXPECT_EQ(gridstride::norm(context_, wrap_column_major(context_, null, 0, 3), plan_), 0);
    EXPECT_TRUE(refuses([&] { wrap_vector(context_, null, 1); }, {"wrap_vector", "null"}));
    EXPECT_TRUE(refuses([&] { wrap_vector(context_, in, -1); }, {"wrap_vector", "size is -1"}));
    EXPECT_TRUE(refuses([&] { wrap_row_major(context_, in, 2, 3, 2); }, {"wrap_row_major", "leading is 2", "3"}));
    EXPECT_TRUE(refuses([&] { wrap_column_major(context_, in, 2, -3); }, {"wrap_column_major", "columns is -3"}));
    EXPECT_TRUE(
        refuses([&] { context_.use_workspace(wrap_vector(context_, out, 2, 2)); }, {"use_workspace", "stride"}));
  }

  void restored_moments() const {
    gridstride::Moments<Exec> saved(context_, 1);
    saved.add(context_, make<float**, LayoutRight>({1, 3}, 2, 1), plan_);
    gridstride::Moments<Exec> resumed(context_, 1);
    resumed.restore(context_, saved.count(), saved.sums());
    const auto more = make<float**, LayoutRight>({5}, 1, 1);
    resumed.add(context_, more, plan_);
    const auto out = make<float**, LayoutRight>({0}, 1, 1);
    resumed.covariance(context_, out);
    EXPECT_EQ(read(out), Floats{4});

    resumed.clear();
    resumed.add(context_, more, plan_);
    resumed.covariance(context_, out, {.ddof = 0});
    EXPECT_EQ(read(out), Floats{0});
    EXPECT_TRUE(refuses([&] { resumed.restore(context_, -1, saved.sums()); }, {"Moments::restore", "-1"}));
    gridstride::Moments<Exec> wider(context_, 2);
    EXPECT_TRUE(refuses([&] { wider.restore(context_, 2, saved.sums()); }, {"Moments::restore", "3", "8"}));
  }

 private:
  template <class Data, class Order, class... Extents>
  Kokkos::View<Data, Order, typename Exec::memory_space> make(const Floats& values, Extents... extents) const {
    const Kokkos::View<Data, Order, typename Exec::memory_space> made(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "test view"), extents...);
    session_.transfer(made.data(), values.data(), values.size() * sizeof(float));
    return made;
  }

  template <class View>
  Floats read(const View& source) const {
    Floats values(source.size());
    session_.transfer(values.data(), source.data(), values.size() * sizeof(float));
    return values;
  }

  const Session& session_;
  Context<Exec>& context_;
  Plan plan_;
};

class Views : public BackendTest {
 protected:
  template <class F>
  void check(const F& f) const {
    with_context(session, [&](auto& context) { f(ManagedViews(session, context)); });
  }
};

TEST_P(Views, OfEveryRank) {
  check([](const auto& views) { views.every_rank(); });
}
TEST_P(Views, ConstantAndOfFixedExtents) {
  check([](const auto& views) { views.constant_and_fixed_extents(); });
}
TEST_P(Views, Subviews) {
  check([](const auto& views) { views.subviews(); });
}
TEST_P(Views, Transposed) {
  check([](const auto& views) { views.transposes(); });
}
TEST_P(Views, NeverAllocated) {
  check([](const auto& views) { views.never_allocated(); });
}
TEST_P(Views, OnAMovedContext) {
  check([](const auto& views) { views.moved_context(); });
}
TEST_P(Views, OfRawPointers) {
  check([](const auto& views) { views.wrapped_pointers(); });
}
TEST_P(Views, OfAMomentsState) {
  check([](const auto& views) { views.restored_moments(); });
}

RUN_SUITE_ON(Views, targets({Type::f32}));

}  // namespace
}  // namespace suite

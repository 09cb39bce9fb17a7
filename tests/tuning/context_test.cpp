// Tuned plans in a Context, and the tuning of real kernels, on the default execution space.
#include <gridstride/covariance.hpp>
#include <gridstride/elementwise.hpp>
#include <gridstride/gemm.hpp>
#include <gridstride/pairwise.hpp>
#include <gridstride/rows.hpp>
#include <gridstride/tune.hpp>

#include "refusal.hpp"

namespace gridstride {

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = Kokkos::View<double**, Kokkos::LayoutRight>;
using Vector = Kokkos::View<double*>;

/// A user's kernel: each of `workers` writes every workers-th element.
struct WriteSevens {
  Vector out;
  Index workers;

  KOKKOS_FUNCTION void operator()(Index worker) const {
    for (Index i = worker; i < static_cast<Index>(out.size()); i += workers) out(i) = 7;
  }
};

namespace {

Matrix ones(Index rows, Index columns) {
  Matrix matrix("ones", rows, columns);
  Kokkos::deep_copy(matrix, 1);
  return matrix;
}

template <class View>
bool all_equal(const View& view, double value) {
  Kokkos::fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return std::all_of(host.data(), host.data() + host.size(), [&](double x) { return x == value; });
}

class TunedContext : public testing::Test {
 protected:
  /// The plan that summing the rows ran with.
  Plan sum_rows(Index rows, Index columns, const Plan& plan = {}) {
    const Vector sums("sums", rows);
    reduce_axis(context, ones(rows, columns), 1, sums, Sum{}, plan);
    EXPECT_TRUE(all_equal(sums, static_cast<double>(columns)));
    return context.last_plan();
  }

  void file_under_last_key(const Plan& plan) {
    plans.set({context.last_key(), plan});
    context.load_plans(plans.to_json());
  }

  Context<Exec> context;
  TunedPlans plans;
};

TEST_F(TunedContext, KeysNameTheCall) {
  EXPECT_THAT([&] { return context.last_key(); }, refuses_with("no call yet"));
  const auto key = [&](const char* operation, const char* shape) {
    return PlanKey{device_key(context.device()), operation, "f64", shape};
  };
  sum_rows(1000, 37);
  EXPECT_EQ(context.last_key(), key("reduce_axis Sum", "2^10 x 2^5 row-odd,row-odd"));
  reduce_axis(context, ones(1000, 64), 0, Vector("out", 64), Max{});
  EXPECT_EQ(context.last_key(), key("reduce_axis Max", "2^6 x 2^10 column,column"));
  copy(context, ones(32, 32), ones(32, 32));
  EXPECT_EQ(context.last_key(), key("copy Copy", "2^0 x 2^10 row,row"));
  gemm(context, ones(16, 4), ones(4, 8), ones(16, 8), MinPlus{});
  EXPECT_EQ(context.last_key(), key("gemm MinPlus", "2^4 x 2^3 x 2^2 row,column,row"));
  covariance(context, ones(256, 4), ones(4, 4));
  EXPECT_EQ(context.last_key(), key("covariance", "2^8 x 2^2 x 2^2 row symmetric"));
}

TEST_F(TunedContext, TheCallerComesFirstThenTheTunedPlanThenThePlanner) {
  const Plan own = sum_rows(1000, 64);
  file_under_last_key({.variant = own.variant, .blocks = 3});
  EXPECT_EQ(sum_rows(1100, 70).blocks, 3);
  EXPECT_TRUE(context.last_plan_was_tuned());
  EXPECT_EQ(sum_rows(1000, 64, {.variant = own.variant}).blocks, 3);
  EXPECT_EQ(sum_rows(1000, 64, {.blocks = 5}).blocks, 5);
  EXPECT_FALSE(context.last_plan_was_tuned());
  EXPECT_NE(sum_rows(4000, 64).blocks, 3);
  context.clear_plans();
  EXPECT_EQ(sum_rows(1000, 64), own);
}

TEST_F(TunedContext, ARefusedPlanFallsBackToThePlanner) {
  const Plan own = sum_rows(1000, 64);
  for (const Plan& bad : {Plan{.threads = 100000}, Plan{.strategy = Strategy::narrow}, Plan{Variant::vendor}}) {
    file_under_last_key(bad);
    EXPECT_EQ(sum_rows(1000, 64), own);
    EXPECT_FALSE(context.last_plan_was_tuned());
  }
  EXPECT_THROW(sum_rows(1000, 64, {.threads = 100000}), Error);
  file_under_last_key({.blocks = 3});
  EXPECT_EQ(sum_rows(1000, 64).blocks, 3);
}

TEST_F(TunedContext, StepsOfACallTakeNoTunedPlans) {
  const Matrix out = ones(1000, 1);
  const auto multiply = [&] { gemm(context, ones(1000, 64), ones(64, 1), out); };
  multiply();
  const Plan own = context.last_plan();
  ASSERT_EQ(own.strategy, Strategy::rows);
  const PlanKey whole = context.last_key();
  EXPECT_THAT(whole.shape, testing::StartsWith("2^10 x 2^0 x 2^6"));
  plans.set({{whole.device, whole.operation, whole.type, "2^10 x 2^6 row,repeated"}, {.blocks = 3}});
  context.use_plans(plans);
  multiply();
  EXPECT_EQ(context.last_plan(), own);
  EXPECT_EQ(context.last_key(), whole);
  EXPECT_TRUE(all_equal(out, 64));
}

TEST_F(TunedContext, TinyAnglesTakeATunedPlanOfEitherKindOfTile) {
  const auto measure = [&](double length) {
    // A new length each time, so that frames left in the workspace would show.
    const Matrix opposite = ones(30, 4);
    Kokkos::deep_copy(opposite, -length);
    const Matrix out = ones(20, 30);
    pairwise_distance(context, ones(20, 4), opposite, out, Cosine{});
    EXPECT_TRUE(all_equal(out, 2));
    return context.last_plan();
  };
  double length = 8;
  measure(length);
  for (const Strategy strategy : {Strategy::tiled, Strategy::fused}) {
    file_under_last_key({.strategy = strategy, .blocks = 3});
    const Plan used = measure(length /= 2);
    EXPECT_TRUE(context.last_plan_was_tuned());
    EXPECT_EQ(used.strategy, strategy);
    EXPECT_EQ(used.blocks, 3);
  }
}

TEST_F(TunedContext, BadPlansChangeNothing) {
  sum_rows(1000, 64);
  file_under_last_key({.blocks = 3});
  TunedPlans foreign;
  foreign.set({{"Another GPU", "copy Copy", "f32", "2^0"}, {}});
  EXPECT_THAT([&] { context.use_plans(foreign); }, refuses_with("tuned on \"Another GPU\", but this is"));
  EXPECT_THAT([&] { context.load_plans("{"); }, refuses_with("damaged"));
  EXPECT_THAT([&] { context.load_plans_file("no/such/plans.json"); }, refuses_with("no/such/plans.json"));
  EXPECT_EQ(sum_rows(1000, 64).blocks, 3);
}

TEST_F(TunedContext, TunesALibraryCallAgainstThePlannersOwnChoice) {
  const Plan own = sum_rows(500, 40);
  file_under_last_key({.blocks = 3});
  const Matrix a = ones(500, 40);
  const Vector sums("sums", 500);
  const CallTuning result =
      tune(context, [&](const Plan& plan) { reduce_axis(context, a, 1, sums, Sum{}, plan); },
           {[&] { Kokkos::deep_copy(sums, -1); }, [&] { return all_equal(sums, 40); }}, {.sample_ms = 0});
  EXPECT_EQ(result.baseline().ran, own);
  EXPECT_EQ(result.key, plans.entries().front().key);
  EXPECT_GT(std::ranges::count(result.candidates, Candidate::Status::timed, &Candidate::status), 4);
  EXPECT_EQ(std::ranges::count(result.candidates, Candidate::Status::wrong, &Candidate::status), 0);
  EXPECT_EQ(sum_rows(500, 40).blocks, 3);
}

TEST(Tune, AUsersKernel) {
  const Vector out("out", 10000);
  const auto launch = [&](const Plan& plan) {
    // The default does the work 200 times over, and a plan of 13 blocks leaves some out.
    for (int pass = 0; pass < (plan.items == 0 ? 1 : plan.items); ++pass) {
      const Kokkos::RangePolicy<Exec> workers(0, plan.blocks == 13 ? 1 : plan.blocks);
      Kokkos::parallel_for(workers, WriteSevens{out, plan.blocks});
    }
  };
  const TuneResult result = tune(Exec(), launch, plans_in({.blocks = {13, 256}}),
                                 {[&] { Kokkos::deep_copy(out, 0); }, [&] { return all_equal(out, 7); }},
                                 {.baseline = {.blocks = 256, .items = 200}, .rounds = 5});
  EXPECT_EQ(result.candidates[1].status, Candidate::Status::wrong);
  EXPECT_EQ(result.best().plan, Plan{.blocks = 256});
}

}  // namespace
}  // namespace gridstride

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}

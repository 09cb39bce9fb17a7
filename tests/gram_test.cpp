// gram.
#include "support/fixture.hpp"
#include "support/reference_moments.hpp"

namespace suite {
namespace {

const std::vector<Plan> one_split_and_three{{.splits = 1}, {.splits = 3}};

class Gram : public BackendTest {
 protected:
  struct Form {
    Array weights{};
    Scaling scaling{};
    bool in_f64 = false;
  };

  void check(const Array& v, const Form& form, const std::vector<Layouts>& mixes = both_orders,
             const std::vector<Plan>& plans = one_split_and_three) {
    Array m = random({v.shape[1], v.shape[1]});
    if (form.in_f64) m.type = Type::f64;
    const Expected expected = reference::gram(v, form.weights, m, form.scaling);
    for (const Layouts& layouts : mixes) {
      const Placed rows = input(v, layouts[0]);
      for (const Plan& plan : plans) {
        SCOPED_TRACE(describe(v.shape, layouts, plan));
        const Placed out = form.scaling.beta == 0 ? Placed(session, Placed::Role::output, m.type, m.shape, layouts[2])
                                                  : output(m, layouts[2]);
        if (form.weights.shape.empty()) {
          call::gram(session, rows, out, form.scaling, plan);
        } else {
          call::weighted_gram(session, rows, input(form.weights, layouts[1]), out, form.scaling, plan);
        }
        const Array result = out.read();
        EXPECT_TRUE(matches(result, expected));
        EXPECT_TRUE(form.scaling.beta != 0 || is_symmetric(result));
      }
    }
  }
};

TEST_P(Gram, EveryWidth) {
  for (const Index width : {1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65}) {
    for (const Index length : {1, 332, 333}) check(random({length, width}), {});
  }
  for (const Index width : {128, 131, 260}) check(random({132, width}), {});
}

TEST_P(Gram, EveryLayout) {
  for (const Index width : {2, 3, 8, 13, 36}) check(random({196, width}), {}, layout_mixes(), {{.splits = 2}});
  check(random({67, 132}), {.weights = random({67})}, layout_mixes(), default_plan);
}

TEST_P(Gram, WeightsOfEitherSign) {
  for (const Index width : {1, 3, 4, 7, 16, 20, 64, 130}) {
    check(random({201, width}), {.weights = random({201})}, {all_row_major, all_column_major, all_different});
  }
}

TEST_P(Gram, AlphaAndBeta) {
  for (const Scaling scaling : {Scaling{1, 1}, {2, 0}, {-1.5, 0.25}}) {
    for (const Index width : {3, 70}) check(random({150, width}), {.scaling = scaling}, {all_row_major});
  }
}

TEST_P(Gram, AlphaZeroReadsNoRow) {
  for (const double beta : {0.0, 0.5}) check(constant({150, 5}, not_a_number), {.scaling = {0, beta}});
}

TEST_P(Gram, AResultInF64) {
  for (const Index width : {3, 20, 70}) check(random({201, width}), {.scaling = {2, 1}, .in_f64 = true});
  check(random({201, 9}), {.weights = random({201}), .in_f64 = true});
}

TEST_P(Gram, EmptyInputsAreValid) {
  for (const Shape& shape : {Shape{0, 0}, {5, 0}, {0, 3}, {0, 70}}) {
    for (const double beta : {0.0, -2.0}) check(random(shape), {.scaling = {1, beta}});
    check(random(shape), {.weights = random({shape[0]})});
  }
}

TEST_P(Gram, CallerSetBlocksAndSplits) {
  const std::vector<Plan> plans{{.blocks = 1, .splits = 5}, {.blocks = 3, .splits = 1000}, {.blocks = 67, .splits = 1}};
  for (const Shape& shape : {Shape{9001, 2}, {2500, 8}, {1100, 30}, {300, 130}})
    check(random(shape), {}, both_orders, plans);
}

TEST_P(Gram, NanAndInfinityStayInTheirRowAndColumn) {
  for (const Index width : {3, 13, 67}) {
    // The infinity lies beside the padding, which would turn it into NaN.
    Array v = random({131, width});
    v(0, 0) = not_a_number;
    v(130, width - 1) = infinity;
    check(v, {});
  }
}

TEST_P(Gram, BigSumsDoNotDrift) {
  const Index length = Index{1} << 18;
  const Real value = rounded(type, 0.1L);
  const Real sum = length * value * value;
  for (const Index width : {1, 9}) {
    for (const Layout& layout : {row_major, column_major}) {
      Placed v(session, Placed::Role::input, type, {length, width}, layout);
      v.fill(value);
      for (const Plan& plan : {Plan{}, {.splits = 1}}) {
        const Placed m = output({width, width});
        call::gram(session, v, m, {}, plan);
        EXPECT_TRUE(matches(m.read(), Expected(width * width, {sum, (type == Type::f32 ? 1e-5L : 1e-10L) * sum})))
            << width << " columns, " << layout.name << ", " << to_string(plan);
      }
    }
  }
}

TEST_P(Gram, BigShapes) {
  for (const Shape& shape : {Shape{100'003, 3}, {20'000, 16}, {3001, 64}, {40, 520}}) {
    check(random(shape), {}, both_orders, default_plan);
  }
}

// A GPU's tiles of either size go from registers to a result whose lines start on sectors, and through scratch to any
// other.
TEST_P(Gram, WholeTilesOfFewRows) {
  std::vector<Plan> plans{{.strategy = Strategy::split, .blocks = 2, .splits = 1}};
  if (session.backend().is_gpu)
    plans.push_back({.strategy = Strategy::split, .blocks = 2, .threads = 256, .splits = 1});
  check(random({7, 392}), {.scaling = {-2, 0}}, {all_row_major, all_column_major, all_different}, plans);
  check(random({70, 264}), {.weights = random({70}), .in_f64 = true}, both_orders, plans);
  check(random({9, 264}), {.scaling = {1, 1}}, {all_row_major}, plans);
}

// On a GPU these fill the ring of stages several times or not once, in packs or not, with every kind of edge tile.
TEST_P(Gram, WideResultsOfEveryLengthAndEdge) {
  for (const Shape& shape : {Shape{16, 132}, {17, 161}, {48, 168}, {150, 136}, {164, 229}, {175, 172}}) {
    check(random(shape), {}, layout_mixes(), {{.strategy = Strategy::split, .blocks = 4, .splits = 1}, {.splits = 2}});
  }
}

TEST_P(Gram, BigAndWide) {
  // Neither side is a whole number of any tile. 272 columns are whole vectors, but no whole pairs of them.
  const Array v = random({2750, 272});
  check(v, {});
  check(v, {.weights = random({2750}), .scaling = {2, -1}, .in_f64 = true}, {all_row_major}, default_plan);
}

RUN_SUITE_ON(Gram, targets(floating_types));

}  // namespace
}  // namespace suite

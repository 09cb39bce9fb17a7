// Products, Gram matrices, moments and shortest paths.
#include <algorithm>
#include <cmath>

#include "property/property.hpp"
#include "support/reference_moments.hpp"
#include "support/reference_pairs.hpp"

namespace suite {
namespace {

constexpr Index most_terms = 600'000;

// m, n and k.
Shape draw_product_sizes() {
  Shape sizes = draw::shape({1500, 1500}, 40'000);
  sizes.push_back(draw::extent(most_terms / std::max({sizes[0] * sizes[1], 16 * (sizes[0] + sizes[1]), Index{64}})));
  return sizes;
}

Shape draw_tall_shape() {
  const Index columns = draw::extent(150);
  return {draw::extent(most_terms / std::max<Index>(columns * (columns + 16), 32)), columns};
}

Scaling draw_scaling() { return {draw::one_of<double>({1, 1, -1.5, 0}), draw::one_of<double>({0, 0, 1, 0.25})}; }

std::string describe(Scaling scaling) {
  return "alpha " + std::to_string(scaling.alpha) + ", beta " + std::to_string(scaling.beta);
}

using ProductProperty = Property;

TEST_P(ProductProperty, Gemm) {
  check([&]() -> Trial {
    const Shape sizes = draw_product_sizes();
    const Data data = draw::one_of<Data>({Data::whole, Data::normal, Data::positive, Data::not_finite});
    const Array a = drawn({sizes[0], sizes[2]}, data);
    const Array b = drawn({sizes[2], sizes[1]}, data);
    const Scaling scaling = draw_scaling();
    const Array c = scaling.beta == 0 ? blank({sizes[0], sizes[1]}) : drawn({sizes[0], sizes[1]}, data);
    Expected expected = reference::gemm(a, b, c, scaling);
    // Where terms do not cancel, the rounding errors of a sum grow as the root of its length.
    const Real growth = data == Data::positive ? std::max(std::sqrt(sizes[2] / 32.0L), 1.0L) : 1;
    for (Bounded& entry : expected) entry.allowed *= growth;
    return {name_of(data) + ", " + describe(scaling),
            {a, b},
            {c},
            [=](const Session& on, const Operands& x, const Plan& plan) {
              call::gemm(on, x[0], x[1], x[2], scaling, plan);
            },
            expecting(expected),
            {Strategy::tiled, Strategy::fused, Strategy::direct, Strategy::rows, Strategy::split},
            {Strategy::tensor}};
  });
}

TEST_P(ProductProperty, Gram) {
  check([&]() -> Trial {
    const Data data = draw::one_of<Data>({Data::whole, Data::normal, Data::positive});
    const Array v = drawn(draw_tall_shape(), data);
    const bool is_weighted = draw::one_in(3);
    const Array weights = drawn({is_weighted ? v.shape[0] : 0}, data);
    const Scaling scaling = draw_scaling();
    Array m = scaling.beta == 0 ? blank({v.shape[1], v.shape[1]}) : drawn({v.shape[1], v.shape[1]}, data);
    if (draw::one_in(3)) m.type = Type::f64;
    return {name_of(data) + ", " + describe(scaling),
            {v, weights},
            {m},
            [=](const Session& on, const Operands& x, const Plan& plan) {
              is_weighted ? call::weighted_gram(on, x[0], x[1], x[2], scaling, plan)
                          : call::gram(on, x[0], x[2], scaling, plan);
            },
            expecting(reference::gram(v, weights, m, scaling)),
            {Strategy::split},
            {Strategy::tensor}};
  });
}

// Gives the rows to two states in three chunks, and merges the states.
void read_moments(const Session& session, const Operands& x, Statistic statistic, int ddof, const Shape& cuts,
                  const Plan& plan) {
  const call::Moments state(session, x[0].shape[1]);
  const call::Moments other(session, x[0].shape[1]);
  state.add(x[0].slice(0, 0, cuts[0]), plan);
  other.add(x[0].slice(0, cuts[0], cuts[1] - cuts[0]), plan);
  state.add(x[0].slice(0, cuts[1], x[0].shape[0] - cuts[1]), plan);
  state.merge(other);
  state.read(statistic, x[1], ddof);
}

TEST_P(ProductProperty, CovarianceCorrelationAndMoments) {
  check([&]() -> Trial {
    using enum Statistic;
    const Data data = draw::one_of<Data>({Data::whole, Data::normal, Data::far_clusters});
    const Array v = drawn(draw_tall_shape(), data);
    const bool in_chunks = draw::one_in(2);
    const auto statistic = in_chunks ? draw::one_of<Statistic>({mean, scatter, covariance, correlation})
                                     : draw::one_of<Statistic>({covariance, correlation});
    const auto ddof = static_cast<int>(draw::between(0, 2));
    Shape cuts{draw::between(0, v.shape[0]), draw::between(0, v.shape[0])};
    std::ranges::sort(cuts);
    return {name_of(data) + ", statistic " + std::to_string(static_cast<int>(statistic)) + ", ddof " +
                std::to_string(ddof) + (in_chunks ? ", cut at " + name_of(cuts) : ""),
            {v},
            {blank(Shape(statistic == mean ? 1 : 2, v.shape[1]))},
            [=](const Session& on, const Operands& x, const Plan& plan) {
              if (in_chunks) return read_moments(on, x, statistic, ddof, cuts, plan);
              statistic == covariance ? call::covariance(on, x[0], x[1], ddof, plan)
                                      : call::correlation(on, x[0], x[1], plan);
            },
            expecting(reference::statistic(v, statistic, ddof)),
            {Strategy::split}};
  });
}

// Whole weights, so that sums are exact. Differences of height make some negative without changing a cycle's length.
Array draw_graph(Type type, Index n) {
  std::mt19937_64 engine(draw::between(0, 1 << 20));
  const Index rarity = std::max<Index>(n / draw::between(1, 6), 1);
  const Array heights = draw::values(type, {n}, Data::whole);
  Array weights = tabulated(type, {n, n}, [&](Index i) {
    return engine() % rarity == 0 ? engine() % 20 + heights.values[i / n] - heights.values[i % n] : infinity;
  });
  // This one may close a negative cycle.
  if (n > 0 && draw::one_in(4)) weights.values[draw::between(0, n * n - 1)] = -100;
  return weights;
}

TEST_P(ProductProperty, ShortestPaths) {
  check([&]() -> Trial {
    const Array weights = draw_graph(type, draw::extent(140));
    const Expected expected = exactly(reference::shortest_paths(weights).values);
    std::vector<Array> outputs{blank(weights.shape)};
    if (draw::one_in(2)) outputs.push_back({Type::i64, weights.shape, {}});
    return {"shortest paths",
            {weights},
            outputs,
            [](const Session& on, const Operands& x, const Plan& plan) {
              call::shortest_paths(on, x[0], x[1], x.size() > 2 ? x[2] : std::optional<Operand>{}, plan);
            },
            [=](const std::vector<Array>& out) {
              const testing::AssertionResult lengths = matches(out[0], expected);
              return lengths && out.size() > 1 ? chains_add_up(out[1], weights, expected) : lengths;
            }};
  });
}

RUN_SUITE_ON(ProductProperty, targets(floating_types));

using SemiringProperty = Property;

TEST_P(SemiringProperty, Gemm) {
  check([&]() -> Trial {
    using enum Semiring;
    const Shape sizes = draw_product_sizes();
    const auto semiring = draw::one_of<Semiring>({min_plus, max_plus, max_min});
    const Data data = draw::one_of<Data>({Data::whole, Data::positive, Data::not_finite});
    const Array a = drawn({sizes[0], sizes[2]}, data);
    const Array b = drawn({sizes[2], sizes[1]}, data);
    const bool accumulate = draw::one_in(2);
    const Array c = accumulate ? drawn({sizes[0], sizes[1]}, data) : blank({sizes[0], sizes[1]});
    return {name_of(semiring) + " of " + name_of(data) + (accumulate ? ", accumulating" : ""),
            {a, b},
            {c},
            [=](const Session& on, const Operands& x, const Plan& plan) {
              call::semiring_gemm(on, x[0], x[1], x[2], semiring, accumulate, plan);
            },
            expecting(reference::semiring_gemm(a, b, c, semiring)),
            {Strategy::tiled, Strategy::fused, Strategy::direct, Strategy::rows}};
  });
}

RUN_SUITE_ON(SemiringProperty, targets({Type::f32, Type::f64, Type::i32}));

}  // namespace
}  // namespace suite

// Maps and whole reductions.
#include <cmath>

#include "calls/user_calls.hpp"
#include "property/property.hpp"

namespace suite {
namespace {

Shape draw_stream_shape() { return draw::shape(Shape(draw::between(1, 3), 40'000), 40'000); }

template <class F>
Judge expecting_each(const Array& like, const F& value_at) {
  return expecting(exactly(tabulated(like.type, like.shape, value_at).values));
}

// Puts a value that a call returned into a rank-0 output, so that it is judged as the others are.
void store(const Session& session, const Operand& out, Real value) {
  with_type(out.type, [&]<class T>(T) {
    const auto element = static_cast<T>(value);
    session.transfer(out.data, &element, sizeof element);
  });
}

// A call that returns the result of reducing `reduced`, which it makes from the inputs.
Trial returning(const std::string& name, const std::vector<Array>& inputs, const Array& reduced, Reduction reduction,
                const std::function<Reduced(const Session&, const Operands&, const Plan&)>& run) {
  return {name + ", " + name_of(reduction),
          inputs,
          {{is_integer(reduced.type) ? Type::i64 : reduced.type, {}, {}}, {Type::i64, {}, {}}},
          [run](const Session& on, const Operands& x, const Plan& plan) {
            const Reduced found = run(on, x, plan);
            store(on, x[x.size() - 2], found.value);
            store(on, x.back(), found.index);
          },
          [=](const std::vector<Array>& out) {
            const testing::AssertionResult value = matches(out[0], {reference::reduce(reduced, reduction)});
            return value ? matches(out[1], exactly({static_cast<Real>(reference::locate(reduced, reduction))})) : value;
          }};
}

using StreamProperty = Property;

TEST_P(StreamProperty, CopyAddAndAxpy) {
  check([&]() -> Trial {
    const Shape shape = draw_stream_shape();
    const Array a = drawn(shape, draw::one_of<Data>({Data::whole, Data::not_finite}));
    const Array b = drawn(shape, Data::whole);
    const Index choice = draw::between(0, 2);
    const Real factor = choice == 2 ? -3 : 1;
    const Judge judge = expecting_each(a, [&](Index i) { return factor * a.values[i] + (choice > 0) * b.values[i]; });
    const auto run = [choice](const Session& on, const Operands& x, const Plan& plan) {
      if (choice == 0) call::copy(on, x[0], x[1], plan);
      if (choice == 1) call::add(on, x[0], x[1], x[2], plan);
      if (choice == 2) call::axpy(on, -3, x[0], x[1], plan);
    };
    if (choice == 0) return {"copy", {a}, {blank(shape)}, run, judge};
    if (choice == 1) return {"add", {a, b}, {blank(shape)}, run, judge};
    return {"axpy", {a}, {b}, run, judge};
  });
}

TEST_P(StreamProperty, Reduce) {
  check([&] {
    using enum Reduction;
    std::vector reductions{sum, min, max, argmin, argmax};
    if (!is_integer(type)) reductions.insert(reductions.end(), {mean, variance, sample_variance, norm});
    const Reduction reduction = draw::one_of(reductions);
    const Data data = draw::one_of<Data>({Data::whole, Data::normal, Data::far_clusters, Data::not_finite});
    const Array a = drawn(draw_stream_shape(), data);
    return returning("reduce of " + name_of(data), {a}, a, reduction,
                     [=](const Session& on, const Operands& x, const Plan& plan) {
                       return call::reduce(on, x[0], reduction, plan);
                     });
  });
}

RUN_SUITE_ON(StreamProperty, targets(all_types));

using FloatingStreamProperty = Property;

TEST_P(FloatingStreamProperty, DotAndNorm) {
  check([&]() -> Trial {
    const Shape shape = draw_stream_shape();
    if (draw::one_in(2)) {
      const Array a = drawn(shape, draw::one_of<Data>({Data::normal, Data::many_scales}));
      return {"norm",
              {a},
              {blank({})},
              [](const Session& on, const Operands& x, const Plan& plan) { call::norm(on, x[0], x[1], plan); },
              expecting({reference::reduce(a, Reduction::norm)})};
    }
    const Data data = draw::one_of<Data>({Data::whole, Data::normal, Data::positive, Data::not_finite});
    const Array a = drawn(shape, data);
    const Array b = drawn(shape, data);
    return {"dot of " + name_of(data),
            {a, b},
            {blank({})},
            [](const Session& on, const Operands& x, const Plan& plan) { call::dot(on, x[0], x[1], x[2], plan); },
            expecting({reference::dot(a, b)})};
  });
}

RUN_SUITE_ON(FloatingStreamProperty, targets(floating_types));

using FunctorProperty = Property;

TEST_P(FunctorProperty, MapWithBroadcasts) {
  check([&]() -> Trial {
    const Shape shape = draw::shape({40'000, 40'000}, 40'000);
    const std::vector<Array> x{drawn(shape, Data::whole), drawn({shape[1]}, Data::whole),
                               drawn({shape[0]}, Data::whole), drawn({}, Data::whole)};
    return {"map",
            x,
            {blank(shape)},
            [](const Session& on, const Operands& y, const Plan& plan) {
              call::map_broadcast(on, y[0], y[1], y[2], y[3], y[4], plan);
            },
            expecting_each(x[0], [&](Index i) {
              return x[0].values[i] * x[1].values[i % shape[1]] + x[2].values[i / shape[1]] - x[3].values[0];
            })};
  });
}

TEST_P(FunctorProperty, ForEach) {
  check([&]() -> Trial {
    const Array visits = draw::values(Type::i32, draw_stream_shape(), Data::whole);
    return {"for_each",
            {},
            {visits},
            [](const Session& on, const Operands& x, const Plan& plan) { call::count_visits(on, x[0], plan); },
            expecting_each(visits, [&](Index i) { return visits.values[i] + 1; })};
  });
}

TEST_P(FunctorProperty, MapReduce) {
  check([&] {
    const Array a = drawn(draw::shape({40'000, 40'000}, 40'000), Data::whole);
    const Array b = drawn(a.shape, Data::whole);
    const Array gaps = tabulated(type, a.shape, [&](Index i) { return std::abs(a.values[i] - b.values[i]); });
    return returning("map_reduce", {a, b}, gaps, Reduction::argmax,
                     [](const Session& on, const Operands& x, const Plan& plan) {
                       return call::greatest_gap(on, x[0], x[1], plan);
                     });
  });
}

RUN_SUITE_ON(FunctorProperty, targets({Type::f32}));

}  // namespace
}  // namespace suite

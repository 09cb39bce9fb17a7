#include "support/fixture.hpp"

#include <cmath>

#include <gridstride/base/error.hpp>

namespace suite {

std::ostream& operator<<(std::ostream& stream, const Target& target) {
  return stream << target.backend.name << '_' << name_of(target.type);
}

std::vector<Target> targets(const std::vector<Type>& types, const std::vector<Backend>& backends) {
  std::vector<Target> result;
  for (const Backend& backend : backends) {
    for (const Type type : types) result.push_back({backend, type});
  }
  return result;
}

Array BackendTest::random(const Shape& shape) {
  const int bits = type == Type::i32 ? 28 : 40;
  const Real scale = std::ldexp(1.0L, is_integer(type) ? bits - 63 : -63);
  return tabulated(type, shape, [&](Index) { return scale * static_cast<std::int64_t>(engine_()); });
}

Array BackendTest::whole(const Shape& shape, Index low, Index high) {
  return tabulated(type, shape, [&](Index) { return low + static_cast<Index>(engine_() % (high - low + 1)); });
}

Array BackendTest::constant(const Shape& shape, Real value) const {
  return {type, shape, std::vector<Real>(element_count(shape), rounded(type, value))};
}

Array BackendTest::array(const Shape& shape, const std::vector<Real>& values) const {
  return tabulated(type, shape, [&](Index i) { return values.at(i); });
}

Placed BackendTest::input(const Array& values, const Layout& layout) const {
  return {session, Placed::Role::input, values, layout};
}

Placed BackendTest::output(const Shape& shape, const Layout& layout) const {
  return {session, Placed::Role::output, type, shape, layout};
}

Placed BackendTest::output(const Array& initial, const Layout& layout) const {
  return {session, Placed::Role::output, initial, layout};
}

std::vector<Plan> tiled_and_fused(const std::vector<Plan>& plans) {
  std::vector<Plan> both;
  for (Plan plan : plans) {
    for (const Strategy strategy : {Strategy::tiled, Strategy::fused}) {
      plan.strategy = strategy;
      both.push_back(plan);
    }
  }
  return both;
}

std::vector<Plan> BackendTest::stream_plans() const {
  const auto on_gpu = [&](int threads) { return session.backend().is_gpu ? threads : 0; };
  return {{},
          {.blocks = 1, .threads = on_gpu(32), .items = 1},
          {.blocks = 3, .threads = on_gpu(96), .items = 2},
          {.blocks = 2, .threads = on_gpu(1024), .items = 4},
          {.blocks = 131, .threads = on_gpu(64), .items = 8}};
}

std::vector<Plan> BackendTest::rows_plans() const {
  const Backend& backend = session.backend();
  const auto on_gpu = [&](int value, int otherwise = 0) { return backend.is_gpu ? value : otherwise; };
  const int whole_team = std::max(backend.team_size, 1);
  using enum Strategy;
  return {{},
          {.strategy = along},
          {.strategy = along, .blocks = 1, .threads = on_gpu(32), .lanes = 1, .splits = 1},
          {.strategy = along, .blocks = 3, .threads = on_gpu(96), .lanes = on_gpu(8, whole_team), .splits = 1},
          {.strategy = along, .blocks = 2, .threads = on_gpu(128), .lanes = on_gpu(64, 1), .splits = 3},
          {.strategy = along, .blocks = 67, .threads = on_gpu(512), .lanes = on_gpu(512, whole_team), .splits = 7},
          {.strategy = across},
          {.strategy = across, .blocks = 1, .threads = on_gpu(32), .splits = 1},
          {.strategy = across, .blocks = 67, .threads = on_gpu(512), .splits = 5}};
}

std::vector<Real> BackendTest::extreme_scales() const {
  if (type == Type::f32) return {0x1p70L, 0x1p-80L, 0x1p125L, 0x1p-149L};
  return {0x1p600L, 0x1p-600L, 0x1p1021L, 0x1p-1074L};
}

std::string describe(const Shape& shape, const Layouts& layouts, const Plan& plan) {
  return name_of(shape) + " " + name_of(layouts) + " " + to_string(plan);
}

testing::AssertionResult refuses(const std::function<void()>& call, const std::vector<std::string>& words) {
  try {
    call();
  } catch (const gridstride::Error& error) {
    const std::string message = error.what();
    for (const std::string& word : words) {
      if (message.find(word) == std::string::npos) {
        return testing::AssertionFailure() << "no \"" << word << "\" in \"" << message << '"';
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the call was accepted";
}

}  // namespace suite

// The fixture of every test that runs on each backend. Such a test is named Suite.Test/Backend_variant_type.
#pragma once

#include <functional>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/placed.hpp"
#include "support/reference.hpp"

namespace suite {

struct Target {
  Backend backend;
  Type type = Type::f32;
};

std::ostream& operator<<(std::ostream& stream, const Target& target);

inline const std::vector<Type> floating_types{Type::f32, Type::f64};
inline const std::vector<Type> all_types{Type::f32, Type::f64, Type::i32, Type::i64};
inline const std::vector<Layouts> both_orders{all_row_major, all_column_major};
inline const std::vector<Plan> default_plan{Plan{}};

std::vector<Target> targets(const std::vector<Type>& types, const std::vector<Backend>& backends = all_backends());

#define RUN_SUITE_ON(Suite, target_list) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(target_list), testing::PrintToStringParamName())

// Each plan with both strategies that cut pairs into tiles.
std::vector<Plan> tiled_and_fused(const std::vector<Plan>& plans);

class BackendTest : public testing::TestWithParam<Target> {
 public:
  // Uniform in [-1, 1). Integers use most of their bits, yet a sum of millions fits in 64.
  Array random(const Shape& shape);
  // Whole numbers from `low` to `high`.
  Array whole(const Shape& shape, Index low, Index high);
  Array constant(const Shape& shape, Real value) const;
  Array array(const Shape& shape, const std::vector<Real>& values) const;

  Placed input(const Array& values, const Layout& layout = row_major) const;
  Placed output(const Shape& shape, const Layout& layout = row_major) const;
  Placed output(const Array& initial, const Layout& layout = row_major) const;

  // The library's own choice, then launch shapes from one small block to more blocks than there is work for.
  std::vector<Plan> stream_plans() const;
  // The same for each strategy that takes any matrix.
  std::vector<Plan> rows_plans() const;

  // Powers of two whose squares overflow and underflow the type.
  std::vector<Real> extreme_scales() const;

  const Session session{GetParam().backend};
  const Type type = GetParam().type;

 private:
  std::mt19937_64 engine_;
};

// For SCOPED_TRACE.
std::string describe(const Shape& shape, const Layouts& layouts, const Plan& plan);

// Passes if the call throws a gridstride::Error whose message holds every one of the words.
testing::AssertionResult refuses(const std::function<void()>& call, const std::vector<std::string>& words);

}  // namespace suite

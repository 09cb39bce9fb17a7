// The references must notice small faults, or "verified" would mean nothing.
#include "harness/check.hpp"

#include <gtest/gtest.h>

#include "harness/check_sampled.hpp"
#include "harness/random.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {
namespace {

Array random_array(Dtype dtype, const Shape& shape, int seed) {
  Array array = open_cpu()->allocate(dtype, shape);
  fill_normal(array, seed);
  return array;
}

Problem random_problem(const std::string& name, Dtype dtype, const Extents& extents, Layout layout) {
  const Operation& operation = find_operation(name);
  Problem problem{&operation, complete_options(operation, {}), dtype, {}, {}};
  for (const Shape& shape : operation.input_shapes(extents, layout)) problem.inputs.push_back({dtype, shape, {}});
  operation.prepare(problem);
  generate_inputs(problem, *open_cpu());
  return problem;
}

bool passes(const Check& check, const Array& output) { return check.error(output) <= check.tolerance; }

TEST(Check, GeneratedDataIsStandardNormal) {
  constexpr Index size = 200'001;
  const Array array = random_array(Dtype::f32, Shape::vector(size), 1);
  const Reader<float> x(array);
  const auto moment = [&](int power) {
    return fold<Total>(size, [&](Index i) { return std::pow(x[i], power); }).sum() / size;
  };
  EXPECT_NEAR(moment(1), 0, 0.01);
  EXPECT_NEAR(moment(2), 1, 0.02);
  EXPECT_NEAR(moment(4), 3, 0.1);
}

TEST(Check, AProductWithOneWrongEntryFailsAtAnySize) {
  for (const Layout layout : {Layout::row, Layout::column}) {
    for (const Extents& extents : {Extents{33, 17, 9}, Extents{801, 703, 605}}) {
      const Problem problem = random_problem("gemm", Dtype::f32, extents, layout);
      const Operands operands{problem.inputs, random_array(Dtype::f32, problem.operation->result_shape(problem), 9)};
      blas_gemm().bind(problem, operands)();
      const Check check = problem.operation->reference(problem);
      EXPECT_TRUE(passes(check, operands.output));
      for (const Index position : {Index{0}, Index{100}, operands.output.shape.size() / 3 + 7}) {
        float& entry = operands.output.data<float>()[position];
        const float right = entry;
        for (const float fault : {right + 0.1F, std::numeric_limits<float>::quiet_NaN()}) {
          entry = fault;
          EXPECT_FALSE(passes(check, operands.output)) << extents[0] << " at " << position;
        }
        entry = right;
      }
    }
  }
}

TEST(Check, AGramMatrixWithOneWrongEntryFailsAtAnySize) {
  for (const Extents& extents : {Extents{300, 17}, Extents{100, 601}}) {
    const Problem problem = random_problem("gram", Dtype::f64, extents, Layout::row);
    const Operands operands{problem.inputs, random_array(Dtype::f64, problem.operation->result_shape(problem), 9)};
    blas_gram().front().bind(problem, operands)();
    const Check check = problem.operation->reference(problem);
    EXPECT_TRUE(passes(check, operands.output));
    operands.output.data<double>()[extents[1] * 3 + 5] += 1e-6;
    EXPECT_FALSE(passes(check, operands.output)) << extents[1];
  }
}

TEST(Check, ASampledResultFailsOnOneUnwrittenEntryOrOneWrongTile) {
  constexpr Index size = 1000;
  const Check check =
      check_sampled({size, size, 1e6, [](Index i, Index j) { return relative_to_itself(double(i - j)); }}, 0);
  const Array output = random_array(Dtype::f32, Shape::matrix(size, size, Layout::row), 9);
  const auto passes_with = [&](const auto& entry) {
    for (Index n = 0; n < size * size; ++n) output.data<float>()[n] = entry(n / size, n % size);
    return passes(check, output);
  };
  EXPECT_TRUE(passes_with([](Index i, Index j) { return float(i - j); }));
  EXPECT_FALSE(passes_with([](Index i, Index j) { return i == 123 && j == 457 ? NAN : float(i - j); }));
  EXPECT_FALSE(passes_with([](Index i, Index j) { return i / 64 == 3 && j / 64 == 9 ? 0 : float(i - j); }));
}

TEST(Check, ALongSumWithOneTermMissingFails) {
  constexpr Index size = 3'000'000;
  const Problem problem = random_problem("reduce", Dtype::f32, {size}, Layout::row);
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += problem.inputs[0].data<float>()[i];
  const Check check = problem.operation->reference(problem);
  const Array output = random_array(Dtype::f32, Shape::scalar(), 9);
  *output.data<float>() = float(sum);
  EXPECT_TRUE(passes(check, output));
  *output.data<float>() = float(sum - 0.05);
  EXPECT_FALSE(passes(check, output));
}

TEST(Check, EveryOperationFailsOnNoise) {
  for (const Operation& operation : all_operations()) {
    const Problem problem = random_problem(operation.name, Dtype::f64, {40}, Layout::row);
    Array noise = random_array(Dtype::f64, operation.result_shape(problem), 9);
    noise.dtype = operation.result_dtype(problem);
    EXPECT_FALSE(passes(operation.reference(problem), noise)) << operation.name;
  }
}

TEST(Check, SpecialValuesMustMatch) {
  constexpr double inf = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(relative_error<float>(nan, relative_to_itself(nan)), 0);
  EXPECT_EQ(relative_error<float>(inf, relative_to_itself(1e39)), 0);
  EXPECT_EQ(relative_error<double>(inf, relative_to_itself(1e39)), inf);
  EXPECT_EQ(relative_error<float>(-inf, relative_to_itself(inf)), inf);
  EXPECT_EQ(relative_error<float>(1, relative_to_itself(nan)), inf);
  EXPECT_EQ(relative_error<float>(nan, relative_to_itself(1)), inf);
}

}  // namespace
}  // namespace gridstride::program

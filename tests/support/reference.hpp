// Results by the plainest loops, in long double, and their comparison with the library's.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "calls/calls.hpp"
#include "support/array.hpp"

namespace suite {

// A true value and the error allowed in it.
struct Bounded {
  Real value = 0;
  Real allowed = 0;
};

using Expected = std::vector<Bounded>;  // row by row

Expected exactly(const std::vector<Real>& values);

// Passes if each value is within its bound or is the true value rounded to the type. NaN matches only NaN.
testing::AssertionResult matches(const Array& actual, const Expected& expected);
testing::AssertionResult matches(Type type, Real actual, Bounded expected);
testing::AssertionResult is_symmetric(const Array& matrix);

// The relative error that the library promises for sums and distances.
Real promised_error(Type type);

namespace reference {

Bounded reduce(const Array& a, Reduction reduction);
// The position that argmin or argmax gives; -1 for other reductions.
Index locate(const Array& a, Reduction reduction);
Bounded dot(const Array& a, const Array& b);

Expected per_row(const Array& matrix, const std::function<Bounded(const Array& row)>& reduce_row);
Expected reduce_axis(const Array& matrix, int axis, Reduction reduction);
// a - b, unrounded. b is a matrix like a, or one row.
Array difference(const Array& a, const Array& b);
Expected row_distance(const Array& a, const Array& b, Metric metric);

// c is not read where beta is 0.
Expected gemm(const Array& a, const Array& b, const Array& c, Scaling scaling);

}  // namespace reference
}  // namespace suite

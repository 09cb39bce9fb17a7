// Host arrays whose element type is a run-time value, so that one compiled test serves every type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <gridstride/plan/plan.hpp>

namespace suite {

using gridstride::Index;

// Holds every value of every element type exactly, and their squares without overflow.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "the references need a long double wider than double");

inline constexpr Real infinity = std::numeric_limits<Real>::infinity();
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

enum class Type { f32, f64, i32, i64 };

// Calls f with a zero of the C++ type that `type` names.
template <class F>
decltype(auto) with_type(Type type, const F& f) {
  if (type == Type::f32) return f(float{});
  if (type == Type::f64) return f(double{});
  if (type == Type::i32) return f(std::int32_t{});
  return f(std::int64_t{});
}

std::string name_of(Type type);
std::size_t size_of(Type type);
bool is_integer(Type type);
Real lowest(Type type);
Real highest(Type type);
Real rounded(Type type, Real value);

using Shape = std::vector<Index>;

Index element_count(const Shape& shape);
std::string name_of(const Shape& shape);

struct Array {
  Type type = Type::f64;
  Shape shape;
  std::vector<Real> values;  // row by row

  Index size() const { return static_cast<Index>(values.size()); }
  Real& operator()(Index row, Index column) { return values[row * shape[1] + column]; }
  Real operator()(Index row, Index column) const { return values[row * shape[1] + column]; }
};

// The array whose element at each row-by-row position is value_at(position), rounded to the type.
template <class F>
Array tabulated(Type type, const Shape& shape, const F& value_at) {
  Array array{type, shape, std::vector<Real>(element_count(shape))};
  with_type(type, [&]<class T>(T) {
    for (Index i = 0; i < array.size(); ++i) array.values[i] = static_cast<T>(value_at(i));
  });
  return array;
}

Array transposed(const Array& matrix);
// The listed rows of a matrix, or elements of a vector, as a matrix.
Array rows_of(const Array& array, const std::vector<Index>& rows);

}  // namespace suite

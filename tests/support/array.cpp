#include "support/array.hpp"

#include <functional>
#include <numeric>

namespace suite {

std::string name_of(Type type) { return (is_integer(type) ? "i" : "f") + std::to_string(8 * size_of(type)); }

std::size_t size_of(Type type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

bool is_integer(Type type) { return type == Type::i32 || type == Type::i64; }

Real lowest(Type type) {
  return with_type(type, []<class T>(T) -> Real { return std::numeric_limits<T>::lowest(); });
}

Real highest(Type type) {
  return with_type(type, []<class T>(T) -> Real { return std::numeric_limits<T>::max(); });
}

Real rounded(Type type, Real value) {
  return with_type(type, [&]<class T>(T) -> Real { return static_cast<T>(value); });
}

Index element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

std::string name_of(const Shape& shape) {
  std::string name;
  for (const Index extent : shape) name.append(name.empty() ? "" : " x ").append(std::to_string(extent));
  return "(" + name + ")";
}

Array transposed(const Array& matrix) {
  const Index rows = matrix.shape[0];
  return tabulated(matrix.type, {matrix.shape[1], rows}, [&](Index i) { return matrix(i % rows, i / rows); });
}

Array rows_of(const Array& array, const std::vector<Index>& rows) {
  const Index columns = array.shape.size() == 1 ? 1 : array.shape[1];
  return tabulated(array.type, {static_cast<Index>(rows.size()), columns},
                   [&](Index i) { return array.values[rows[i / columns] * columns + i % columns]; });
}

}  // namespace suite

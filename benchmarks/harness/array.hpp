// Dense arrays with their element type erased, which is all that the harness knows of the data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <gridstride/base/config.hpp>

namespace gridstride::program {

// A mistake in the command line or in the files it names.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Dtype { f32, f64, i32, i64 };
enum class Layout { row, column };

inline const char* name_of(Dtype dtype) { return std::array{"f32", "f64", "i32", "i64"}[std::size_t(dtype)]; }
inline std::size_t size_of(Dtype dtype) { return dtype == Dtype::f32 || dtype == Dtype::i32 ? 4 : 8; }
inline bool is_real(Dtype dtype) { return dtype == Dtype::f32 || dtype == Dtype::f64; }

// Calls f with a zero of the element type, which is a real one.
template <class F>
auto with_type(Dtype dtype, F f) {
  return dtype == Dtype::f32 ? f(0.0F) : f(0.0);
}

// The same for an integer type.
template <class F>
auto with_integer_type(Dtype dtype, F f) {
  return dtype == Dtype::i32 ? f(std::int32_t{0}) : f(Index{0});
}

// A vector is stored as one row, and a scalar as one row of one column.
struct Shape {
  int rank = 0;
  Index rows = 1;
  Index columns = 1;
  Layout layout = Layout::row;
  Index spacing = 1;  // between neighbours in memory; more only in the operand of a stride sweep
  Index padding = 0;  // between lines; more only in a subview

  static Shape scalar() { return {}; }
  static Shape vector(Index size) { return {1, 1, size, Layout::row}; }
  static Shape matrix(Index rows, Index columns, Layout layout) { return {2, rows, columns, layout}; }

  Index size() const { return rows * columns; }
  Index row_stride() const { return spacing * (layout == Layout::row ? columns + padding : 1); }
  Index column_stride() const { return spacing * (layout == Layout::row ? 1 : rows + padding); }
  bool is_line() const { return rows == 1 || columns == 1; }
  bool same_extents(const Shape& other) const { return rows == other.rows && columns == other.columns; }
  Shape transposed() const {
    return {2, columns, rows, layout == Layout::row ? Layout::column : Layout::row, spacing, padding};
  }
};

// Copies share the memory, which is on the CPU or on the GPU.
struct Array {
  Dtype dtype = Dtype::f64;
  Shape shape;
  std::shared_ptr<void> memory;

  // Floating point, so that an absurd request is refused rather than wrapped around.
  double bytes() const { return double(shape.rows) * double(shape.columns) * double(size_of(dtype)); }
  Array transposed() const { return {dtype, shape.transposed(), memory}; }

  template <class T>
  T* data() const {
    return static_cast<T*>(memory.get());
  }
};

// A vector as a matrix of one column; a matrix as it is.
inline Array as_vertical(const Array& array) { return array.shape.rank == 1 ? array.transposed() : array; }

inline Index integer_at(const Array& array, Index position) {
  return with_integer_type(array.dtype, [&](auto zero) -> Index { return array.data<decltype(zero)>()[position]; });
}

// Reads an Array on the CPU by row and column.
template <class T>
class Reader {
 public:
  explicit Reader(const Array& array)
      : data_(array.data<const T>()),
        row_stride_(array.shape.row_stride()),
        column_stride_(array.shape.column_stride()) {}

  double operator()(Index row, Index column) const {
    return double(data_[row * row_stride_ + column * column_stride_]);
  }
  double operator[](Index position) const { return double(data_[position]); }

 private:
  const T* data_;
  Index row_stride_;
  Index column_stride_;
};

// "3 x 4", "a vector of 5" or "a scalar".
std::string describe(const Shape& shape);

// "1.5 GB".
std::string describe_bytes(double bytes);

// "a, b, c".
std::string comma_separated(const std::vector<std::string>& words);

}  // namespace gridstride::program

#include <array>

#include "harness/check.hpp"
#include "harness/random.hpp"

namespace gridstride::program {
namespace {

// Up to these sizes every entry is checked.
constexpr double most_terms = 1 << 28;
constexpr double most_entries = 1 << 24;

// Some whole rows of A B. An entry's error is measured against the sum of its terms' magnitudes.
template <class T>
class ProductRows {
 public:
  ProductRows(const Array& a, const Array& b, Index samples)
      : rows_(choose_rows(a.shape.rows, samples)), columns_(b.shape.columns), expected_(rows_.size() * columns_) {
    const Index inner = a.shape.columns;
    const auto count = Index(rows_.size());
    const Reader<T> left(a);
    const Reader<T> right(b);
    std::vector<T> packed(count * inner);
#pragma omp parallel for schedule(static)
    for (Index r = 0; r < count; ++r) {
      for (Index k = 0; k < inner; ++k) packed[r * inner + k] = T(left(rows_[r], k));
    }
#pragma omp parallel for schedule(static)
    for (Index j = 0; j < columns_; ++j) {
      std::array<double, 1024> piece;
      for (Index start = 0; start < inner; start += Index(piece.size())) {
        const Index size = std::min(Index(piece.size()), inner - start);
        for (Index k = 0; k < size; ++k) piece[k] = right(start + k, j);
        for (Index r = 0; r < count; ++r)
          add_terms(&packed[r * inner + start], piece.data(), size, expected_[j * count + r]);
      }
    }
  }

  double error(const Array& c) const {
    const Reader<T> got(c);
    const auto count = Index(rows_.size());
    const auto error = [&](Index i) { return relative_error<T>(got(rows_[i % count], i / count), expected_[i]); };
    return std::max(fold<Largest>(count * columns_, error).value(), 0.0);
  }

 private:
  static void add_terms(const T* row, const double* column, Index size, Expected& entry) {
    double sum = 0;
    double magnitude = 0;
#pragma omp simd reduction(+ : sum, magnitude)
    for (Index k = 0; k < size; ++k) {
      sum += row[k] * column[k];
      magnitude += std::abs(row[k] * column[k]);
    }
    entry = {entry.value + sum, entry.scale + magnitude};
  }

  std::vector<Index> rows_;
  Index columns_;
  std::vector<Expected> expected_;
};

// M x, with the squared length of each row of M.
struct Image {
  std::vector<long double> values;
  std::vector<long double> squares;
};

template <class T>
Image multiply(const Array& matrix, const std::vector<long double>& x) {
  const Index rows = matrix.shape.rows;
  const Reader<T> entry(matrix);
  Image image{std::vector<long double>(rows), std::vector<long double>(rows)};
#pragma omp parallel for schedule(static)
  for (Index i = 0; i < rows; ++i) {
    long double sum = 0;
    long double squares = 0;
    for (Index j = 0; j < matrix.shape.columns; ++j) {
      const long double value = entry(i, j);
      sum += value * x[j];
      squares += value * value;
    }
    image.values[i] = sum;
    image.squares[i] = squares;
  }
  return image;
}

// C x against A (B x) for random signs x, which a wrong entry anywhere in C upsets. The errors of a row add up like a
// random walk, so they are measured against |row of A| |B|.
template <class T>
class Projection {
 public:
  Projection(const Array& a, const Array& b) : signs_(b.shape.columns) {
    for (std::size_t j = 0; j < signs_.size(); ++j) signs_[j] = random_bits(8, j) % 2 == 0 ? 1 : -1;
    const Image inner = multiply<T>(b, signs_);
    for (const long double squares : inner.squares) b_squares_ += squares;
    outer_ = multiply<T>(a, inner.values);
  }

  double error(const Array& c) const {
    const Image got = multiply<T>(c, signs_);
    const auto error = [&](Index i) {
      const auto scale = double(std::sqrt(outer_.squares[i] * b_squares_));
      // Where the row may rightly hold NaN or infinities, its sum says nothing.
      if (!(scale < std::numeric_limits<T>::max())) return 0.0;
      return relative_error<T>(double(got.values[i]), {double(outer_.values[i]), scale});
    };
    return fold<Largest>(c.shape.rows, error).value();
  }

 private:
  std::vector<long double> signs_;
  long double b_squares_ = 0;
  Image outer_;
};

template <class T>
Check check_product(const Array& a, const Array& b, double tolerance) {
  const Index m = a.shape.rows;
  const Index n = b.shape.columns;
  const double entries = double(m) * double(n);
  const auto as_matrix = [=](const Array& c) { return Array{c.dtype, Shape::matrix(m, n, c.shape.layout), c.memory}; };
  constexpr Index samples = 16;
  if (entries <= most_entries && (m <= samples || entries * double(a.shape.columns) <= most_terms)) {
    const auto all = std::make_shared<ProductRows<T>>(a, b, m);
    return {tolerance, [=](const Array& c) { return all->error(as_matrix(c)); }};
  }
  const auto rows = std::make_shared<ProductRows<T>>(a, b, samples);
  const auto columns = std::make_shared<ProductRows<T>>(b.transposed(), a.transposed(), samples);
  const auto projection = std::make_shared<Projection<T>>(a, b);
  return {tolerance, [=](const Array& output) {
            const Array c = as_matrix(output);
            return std::max({rows->error(c), columns->error(c.transposed()), projection->error(c)});
          }};
}

}  // namespace

Check check_product(const Array& a, const Array& b, double tolerance) {
  return with_type(a.dtype, [&](auto zero) { return check_product<decltype(zero)>(a, b, tolerance); });
}

}  // namespace gridstride::program

// The reference for Gram, covariance and correlation matrices. It takes the products of columns scaled to unit length,
// and measures the error of entry (i, j) against the product of the two lengths.
#include "harness/check.hpp"
#include "harness/random.hpp"

namespace gridstride::program {
namespace {

using Sums = std::vector<long double>;

constexpr Index block_rows = 256;

// Calls add(first row, rows, sums) for each block of rows, in parallel, with a copy of `add` for each thread.
template <class Add>
Sums sum_blocks(Index rows, Index count, Add add) {
  Sums total(count);
#pragma omp parallel firstprivate(add)
  {
    Sums sums(count);
#pragma omp for schedule(static)
    for (Index first = 0; first < rows; first += block_rows) add(first, std::min(block_rows, rows - first), sums);
#pragma omp critical
    for (Index i = 0; i < count; ++i) total[i] += sums[i];
  }
  return total;
}

template <class Term>
Sums sum_columns(const Shape& shape, const Term& term) {
  return sum_blocks(shape.rows, shape.columns, [&](Index first, Index rows, Sums& sums) {
    for (Index j = 0; j < shape.columns; ++j) {
      long double sum = 0;
      for (Index i = first; i < first + rows; ++i) sum += term(i, j);
      sums[j] += sum;
    }
  });
}

double weighted_dot(const double* x, const double* y, const double* weights, Index size) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < size; ++i) sum += x[i] * weights[i] * y[i];
  return sum;
}

template <class T>
class MomentsReference {
 public:
  MomentsReference(Moment moment, const Array& v, const Array& weights)
      : moment_(moment), shape_(v.shape), v_(v), weights_(weights.data<T>()), centres_(width()) {
    if (moment != Moment::gram && shape_.rows > 0) find_centres();
    lengths_ = sum_columns(shape_, [&](Index i, Index j) { return std::abs(weight(i)) * entry(i, j) * entry(i, j); });
    for (long double& length : lengths_) length = std::sqrt(length);
    const bool is_cheap = width() <= 512 && double(shape_.size()) * double(width()) <= 1 << 30;
    samples_ = choose_rows(width(), is_cheap ? width() : 16);
    multiply();
  }

  double error(const Array& output) const {
    const Reader<T> got(output);
    const auto count = Index(samples_.size());
    const auto column_error = [&](Index j) {
      Largest largest;
      for (Index s = 0; s < count; ++s) {
        const Index i = samples_[s];
        const Expected expected{double(products_[s * width() + j] * unit(i, j)), double(std::abs(unit(i, j)))};
        largest.add(relative_error<T>(got(i, j), expected));
      }
      if (count < width()) largest.add(projection_error(got, j));
      return largest.value();
    };
    return std::max(fold<Largest>(width(), column_error).value(), 0.0);
  }

 private:
  Index width() const { return shape_.columns; }
  double weight(Index i) const { return weights_ != nullptr ? weights_[i] : 1; }
  long double entry(Index i, Index j) const { return v_(i, j) - centres_[j]; }

  // Columns that are zero or not finite stay unscaled, and out of the projection.
  bool is_regular(Index j) const { return lengths_[j] > 0 && std::isfinite(lengths_[j]); }
  long double scale(Index j) const { return is_regular(j) ? lengths_[j] : 1; }
  static double sign(Index j) { return random_bits(8, j) % 2 == 0 ? 1 : -1; }

  // Entry (i, j) of the result over the product of the scaled columns.
  long double unit(Index i, Index j) const {
    if (moment_ == Moment::correlation) return is_regular(i) && is_regular(j) ? 1 : NAN;
    if (moment_ == Moment::gram) return scale(i) * scale(j);
    return shape_.rows > 1 ? scale(i) * scale(j) / (shape_.rows - 1) : NAN;
  }

  // Taken from the first row, so that a constant column centres to exactly zero.
  void find_centres() {
    for (Index j = 0; j < width(); ++j) centres_[j] = v_(0, j);
    const Sums sums = sum_columns(shape_, [&](Index i, Index j) { return entry(i, j); });
    for (Index j = 0; j < width(); ++j) centres_[j] += sums[j] / shape_.rows;
  }

  // Every column times each sampled one, and times the sum of all with random signs.
  void multiply() {
    const auto count = Index(samples_.size());
    std::vector<double> buffer((width() + 2) * block_rows);
    products_ =
        sum_blocks(shape_.rows, (count + 1) * width(), [&, buffer](Index first, Index rows, Sums& sums) mutable {
          const auto column = [&](Index j) { return &buffer[j * block_rows]; };
          double* mixture = column(width());
          double* weights = column(width() + 1);
          std::fill_n(mixture, rows, 0);
          for (Index i = 0; i < rows; ++i) weights[i] = weight(first + i);
          for (Index j = 0; j < width(); ++j) {
            const long double inverse = 1 / scale(j);
            for (Index i = 0; i < rows; ++i) column(j)[i] = double(entry(first + i, j) * inverse);
            if (!is_regular(j)) continue;
            for (Index i = 0; i < rows; ++i) mixture[i] += sign(j) * column(j)[i];
          }
          for (Index j = 0; j < width(); ++j) {
            for (Index s = 0; s <= count; ++s) {
              sums[s * width() + j] +=
                  weighted_dot(column(j), s < count ? column(samples_[s]) : mixture, weights, rows);
            }
          }
        });
  }

  // A wrong entry anywhere in row i upsets its sum with those signs. Rounding errors add up like a random walk.
  double projection_error(const Reader<T>& got, Index i) const {
    if (!is_regular(i)) return 0;
    long double sum = 0;
    for (Index j = 0; j < width(); ++j) {
      if (!is_regular(j)) continue;
      // Where an entry may rightly have left the type's range, the sum says nothing.
      if (!(unit(i, j) > std::numeric_limits<T>::min() && unit(i, j) < std::numeric_limits<T>::max())) return 0;
      sum += sign(j) * got(i, j) / unit(i, j);
    }
    return relative_error<T>(double(sum),
                             {double(products_[samples_.size() * width() + i]), std::sqrt(double(width()))});
  }

  Moment moment_;
  Shape shape_;
  Reader<T> v_;
  const T* weights_;
  Sums centres_;
  Sums lengths_;
  std::vector<Index> samples_;
  Sums products_;  // a row for each sample, and one for the mixture
};

}  // namespace

Check check_moments(Moment moment, const Array& v, const Array& weights) {
  return with_type(v.dtype, [&](auto zero) {
    const auto reference = std::make_shared<MomentsReference<decltype(zero)>>(moment, v, weights);
    return Check{v.dtype == Dtype::f32 ? 1e-5 : 1e-12, [reference](const Array& m) { return reference->error(m); }};
  });
}

}  // namespace gridstride::program

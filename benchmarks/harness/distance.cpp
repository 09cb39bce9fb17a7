#include "harness/distance.hpp"

namespace gridstride::program {
namespace {

// Its range holds the square of any double.
using Wide = long double;

template <class T>
class RowPair {
 public:
  RowPair(const Reader<T>& a, Index i, const Reader<T>& b, Index j, Index columns, const T* weights)
      : a_(a), b_(b), i_(i), j_(j), columns_(columns), weights_(weights) {}

  Expected distance(const MetricChoice& metric) const {
    using enum MetricChoice::Kind;
    switch (metric.kind) {
      case euclidean:
        return exactly(std::sqrt(squares()));
      case sqeuclidean:
        return exactly(squares());
      case cityblock:
      case user_cityblock:
        return exactly(sum([&](Index k) { return weight(k) * gap(k); }));
      case chebyshev:
        return exactly(largest_gap());
      case minkowski:
        return exactly(norm(metric.p));
      case cosine:
        return angle(0, 0);
      case correlation:
        return angle(mean(a_, i_), mean(b_, j_));
      case canberra:
        return exactly(sum([&](Index k) { return gap(k) == 0 ? 0 : gap(k) / (std::abs(x(k)) + std::abs(y(k))); }));
      case hamming:
        return exactly(sum([&](Index k) { return x(k) != y(k); }) / columns_);
      case periodic:
        return nearest_image(metric.box);
      case dot:
        break;
    }
    return {double(sum([&](Index k) { return x(k) * y(k); })),
            double(sum([&](Index k) { return std::abs(x(k) * y(k)); }))};
  }

 private:
  static Expected exactly(Wide value) { return relative_to_itself(double(value)); }

  Wide x(Index k) const { return a_(i_, k); }
  Wide y(Index k) const { return b_(j_, k); }
  Wide gap(Index k) const { return std::abs(x(k) - y(k)); }
  Wide weight(Index k) const { return weights_ != nullptr ? weights_[k] : 1; }

  template <class Term>
  Wide sum(const Term& term) const {
    const Total total = fold<Total>(columns_, term);
    return total.sum();
  }

  Wide squares() const {
    return sum([&](Index k) { return weight(k) * gap(k) * gap(k); });
  }

  Wide largest_gap() const {
    return std::max(fold<Largest>(columns_, [&](Index k) { return weight(k) > 0 ? double(gap(k)) : 0; }).value(), 0.0);
  }

  // Powers of the gaps over the largest stay in range.
  Wide norm(double p) const {
    const Wide largest = largest_gap();
    if (std::isinf(p) || largest == 0 || !std::isfinite(largest)) return largest;
    const auto power = [&](Index k) { return weight(k) > 0 ? weight(k) * std::pow(double(gap(k) / largest), p) : 0; };
    return largest * std::pow(sum(power), 1 / Wide(p));
  }

  // Taken from the first entry, so that a constant row centres to exactly zero.
  Wide mean(const Reader<T>& rows, Index row) const {
    const Wide first = columns_ > 0 ? rows(row, 0) : 0;
    return first + sum([&](Index k) { return rows(row, k) - first; }) / columns_;
  }

  Expected angle(Wide x_centre, Wide y_centre) const {
    const Wide xy = sum([&](Index k) { return (x(k) - x_centre) * (y(k) - y_centre); });
    const Wide xx = sum([&](Index k) { return (x(k) - x_centre) * (x(k) - x_centre); });
    const Wide yy = sum([&](Index k) { return (y(k) - y_centre) * (y(k) - y_centre); });
    return {double(1 - xy / std::sqrt(xx * yy)), 1};
  }

  // A gap is rounded before it is wrapped, so the error goes with the distance before wrapping.
  Expected nearest_image(Wide box) const {
    const auto square = [&](Index k) {
      const Wide rest = std::fmod(gap(k), box);
      const Wide wrapped = std::min(rest, box - rest);
      return wrapped * wrapped;
    };
    return {double(std::sqrt(sum(square))), double(std::sqrt(squares()))};
  }

  Reader<T> a_;
  Reader<T> b_;
  Index i_;
  Index j_;
  Index columns_;
  const T* weights_;
};

}  // namespace

DistanceReference distance_reference(const MetricChoice& metric, const Array& a, const Array& b, const Array& weights) {
  return with_type(a.dtype, [&]<class T>(T) -> DistanceReference {
    return [=](Index i, Index j) {
      return RowPair<T>(Reader<T>(a), i, Reader<T>(b), j, a.shape.columns, weights.data<T>()).distance(metric);
    };
  });
}

}  // namespace gridstride::program

// Cosine and correlation distances. Along one pair of rows they are sums of products, taken in one pass.
#pragma once

#include <gridstride/base/exponentials.hpp>
#include <gridstride/ops/reductions.hpp>

namespace gridstride {
namespace detail {

// The three products of a state all go through the same fused operations, so equal rows give exactly 0.

GRIDSTRIDE_FUNCTION double angle_distance(double aa, double ab, double bb) {
  return gridstride::min(gridstride::max(1 - ab / gridstride::sqrt(aa * bb), 0.0), 2.0);
}

struct Products {
  double aa;
  double ab;
  double bb;

  GRIDSTRIDE_FUNCTION Products with(double a, double b) const {
    return {std::fma(a, a, aa), std::fma(a, b, ab), std::fma(b, b, bb)};
  }
  GRIDSTRIDE_FUNCTION Products with(const Products& more) const { return {aa + more.aa, ab + more.ab, bb + more.bb}; }
  GRIDSTRIDE_FUNCTION Products scaled(double a, double b) const { return {aa * a * a, ab * a * b, bb * b * b}; }
  GRIDSTRIDE_FUNCTION double distance() const { return angle_distance(aa, ab, bb); }
};

/// Products of deviations from a nearby origin, as `Deviations` keeps them for one row.
struct CentredProducts {
  double count;
  double a_origin;
  double b_origin;
  double a_sum;
  double b_sum;
  Products products;

  GRIDSTRIDE_FUNCTION CentredProducts with(double a, double b) const {
    const CentredProducts run =
        time_to_recentre(count) ? about(a_origin + a_sum / count, b_origin + b_sum / count) : *this;
    const double a_from = count == 0 ? a : run.a_origin;
    const double b_from = count == 0 ? b : run.b_origin;
    return {count + 1,
            a_from,
            b_from,
            run.a_sum + (a - a_from),
            run.b_sum + (b - b_from),
            run.products.with(a - a_from, b - b_from)};
  }

  GRIDSTRIDE_FUNCTION CentredProducts with(const CentredProducts& more) const {
    if (count == 0 || more.count == 0) return count == 0 ? more : *this;
    const double total = count + more.count;
    const CentredProducts here = more.about(a_origin, b_origin);
    const double a_mean = a_origin + (a_sum + here.a_sum) / total;
    const double b_mean = b_origin + (b_sum + here.b_sum) / total;
    const CentredProducts x = about(a_mean, b_mean);
    const CentredProducts y = more.about(a_mean, b_mean);
    return {total, a_mean, b_mean, x.a_sum + y.a_sum, x.b_sum + y.b_sum, x.products.with(y.products)};
  }

  GRIDSTRIDE_FUNCTION CentredProducts about(double a_new, double b_new) const {
    const double a = a_origin - a_new;
    const double b = b_origin - b_new;
    const double a_moved = std::fma(count, a, a_sum);
    const double b_moved = std::fma(count, b, b_sum);
    return {
        count,
        a_new,
        b_new,
        a_moved,
        b_moved,
        {std::fma(a, a_moved, std::fma(a, a_sum, products.aa)), std::fma(a, b_moved, std::fma(b, a_sum, products.ab)),
         std::fma(b, b_moved, std::fma(b, b_sum, products.bb))}};
  }

  GRIDSTRIDE_FUNCTION CentredProducts scaled(double a, double b) const {
    return {count, a_origin * a, b_origin * b, a_sum * a, b_sum * b, products.scaled(a, b)};
  }

  GRIDSTRIDE_FUNCTION Products about_mean() const {
    return {std::fma(-a_sum / count, a_sum, products.aa), std::fma(-a_sum / count, b_sum, products.ab),
            std::fma(-b_sum / count, b_sum, products.bb)};
  }
  GRIDSTRIDE_FUNCTION double distance() const { return about_mean().distance(); }
};

/// One over a power of two between 2^-1022 and 2^1022, from its bits.
GRIDSTRIDE_FUNCTION double inverse_of_power(double power) {
  return bits_as<double>((std::uint64_t{2046} << 52) - bits_as<std::uint64_t>(power));
}

// A row of doubles is summed times a power of two, which shrinks whenever an element would be too large for the sums.
inline constexpr double first_scale = 0x1p1000;

GRIDSTRIDE_FUNCTION bool outgrows(double x, double scale) { return gridstride::abs(x * scale) > 0x1p200; }

GRIDSTRIDE_FUNCTION double scale_for(double x, double scale) {
  if (!outgrows(x, scale)) return scale;
  const double size = gridstride::min(gridstride::abs(x), 0x1p1000);
  return inverse_of_power(bits_as<double>(bits_as<std::uint64_t>(size) >> 52 << 52));
}

/// The sums of two rows, each at its own scale.
template <class Sums>
struct Rescaled {
  double a_scale = first_scale;
  double b_scale = first_scale;
  Sums sums = {};

  GRIDSTRIDE_FUNCTION Rescaled ready_for(double a, double b) const {
    return outgrows(a, a_scale) || outgrows(b, b_scale) ? at(scale_for(a, a_scale), scale_for(b, b_scale)) : *this;
  }
  GRIDSTRIDE_FUNCTION Rescaled with(double a, double b) const {
    const Rescaled ready = ready_for(a, b);
    return {ready.a_scale, ready.b_scale, ready.sums.with(a * ready.a_scale, b * ready.b_scale)};
  }
  GRIDSTRIDE_FUNCTION Rescaled with(const Rescaled& more) const {
    const double a = gridstride::min(a_scale, more.a_scale);
    const double b = gridstride::min(b_scale, more.b_scale);
    return {a, b, at(a, b).sums.with(more.at(a, b).sums)};
  }
  GRIDSTRIDE_FUNCTION double distance() const { return sums.distance(); }

 private:
  GRIDSTRIDE_FUNCTION Rescaled at(double a, double b) const {
    return {a, b, sums.scaled(a * inverse_of_power(a_scale), b * inverse_of_power(b_scale))};
  }
};

/// The operation whose state is `Sums`.
template <class Sums>
struct Summing {
  template <class T>
  using Work = double;

  template <class V>
  GRIDSTRIDE_FUNCTION Sums identity() const {
    return {};
  }
  GRIDSTRIDE_FUNCTION Sums step(const Sums& sums, double a, double b) const { return sums.with(a, b); }
  GRIDSTRIDE_FUNCTION Sums merge(const Sums& x, const Sums& y) const { return x.with(y); }
  GRIDSTRIDE_FUNCTION double finish(const Sums& sums) const { return sums.distance(); }
};

}  // namespace detail

/// One minus the cosine of the angle between the rows; NaN if either is zero.
struct Cosine : detail::Summing<detail::Products> {
  static constexpr bool centred = false;
  GRIDSTRIDE_FUNCTION detail::Summing<detail::Rescaled<detail::Products>> careful() const { return {}; }
};

/// The cosine distance of the rows about their means; NaN if either is constant.
struct Correlation : detail::Summing<detail::CentredProducts> {
  static constexpr bool centred = true;
  GRIDSTRIDE_FUNCTION detail::Summing<detail::Rescaled<detail::CentredProducts>> careful() const { return {}; }
};

}  // namespace gridstride

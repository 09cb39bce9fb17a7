// For angles between all pairs, each row is scaled to unit length as it is packed, and the distance is half the squared
// difference of those. One pass over a row finds the frame that does so.
#pragma once

#include <gridstride/ops/angles.hpp>

namespace gridstride::detail {

/// Takes a row to unit length, about its mean or about zero. A row with no length becomes NaN.
struct RowFrame {
  double scale;
  double mean_high;
  double mean_low;
  double inverse_length;

  GRIDSTRIDE_FUNCTION double operator()(double x) const {
    const double centred = (x * scale - mean_high) - mean_low;
    // A plain product would be fused into the caller's subtraction, and equal rows would then differ.
#ifdef __CUDA_ARCH__
    return __dmul_rn(centred, inverse_length);
#else
    return std::fma(centred, inverse_length, 0.0);
#endif
  }
};

GRIDSTRIDE_FUNCTION RowFrame frame_of(const Deviations& row, double scale, bool centred) {
  if (!centred) return {scale, 0, 0, 1 / gridstride::sqrt(row.about(0).squares)};
  const double mean = row.sum / row.count;
  return {scale, row.origin, mean, 1 / gridstride::sqrt(std::fma(-mean, row.sum, row.squares))};
}

struct ScaledDeviations {
  double scale = first_scale;
  Deviations run = {};

  GRIDSTRIDE_FUNCTION ScaledDeviations at(double new_scale) const {
    const double ratio = new_scale * inverse_of_power(scale);
    return {new_scale, {run.count, run.origin * ratio, run.sum * ratio, run.squares * ratio * ratio}};
  }
  GRIDSTRIDE_FUNCTION ScaledDeviations ready_for(double x) const {
    return outgrows(x, scale) ? at(scale_for(x, scale)) : *this;
  }
};

struct FindScaledRowFrame {
  bool centred;

  template <class T>
  using Work = double;

  template <class V>
  GRIDSTRIDE_FUNCTION ScaledDeviations identity() const {
    return {};
  }
  GRIDSTRIDE_FUNCTION ScaledDeviations step(const ScaledDeviations& row, double x) const {
    const ScaledDeviations ready = row.ready_for(x);
    return {ready.scale, Variance{}.step(ready.run, x * ready.scale)};
  }
  GRIDSTRIDE_FUNCTION ScaledDeviations merge(const ScaledDeviations& x, const ScaledDeviations& y) const {
    const double scale = gridstride::min(x.scale, y.scale);
    return {scale, Variance{}.merge(x.at(scale).run, y.at(scale).run)};
  }
  GRIDSTRIDE_FUNCTION RowFrame finish(const ScaledDeviations& row) const {
    return frame_of(row.run, row.scale, centred);
  }
};

struct FindRowFrame : Variance {
  bool centred;

  GRIDSTRIDE_FUNCTION RowFrame finish(const Deviations& row) const { return frame_of(row, 1, centred); }
  GRIDSTRIDE_FUNCTION FindScaledRowFrame careful() const { return {centred}; }
};

}  // namespace gridstride::detail

// Turns a finished tile of centred products into scatter or correlations while it is still in scratch.
#pragma once

#include <gridstride/ops/statistics.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

/// The whole team calls it, once the sums of the tile at (top, left) are complete.
template <Team T>
GRIDSTRIDE_FUNCTION void finish_statistic(const T& team, const TileStatistic& statistic, const Matrix<double>& sums,
                                          Index top, Index left) {
  const double* lows = statistic.lows;
  const double* scales = statistic.scales;
  if (lows == nullptr) return;
  const Seat seat = seat_in(team, T::Walk::gpu ? lanes_for(sums.rows, team.size()) : team.size());
  const int each = ceil_div(static_cast<int>(sums.columns), T::Walk::gpu ? seat.groups : 1);
  const int count = clipped(seat.group * each, each, sums.columns);
  const Index first = left + seat.group * each;
  for (int i = seat.lane; i < sums.rows; i += seat.lanes) {
    double* row = sums.row(i, first - left).data;
    const double low = lows[top + i];
    const double scale = scales == nullptr ? 1 : scales[top + i];
    const auto scatter = [&](int j) { return row[j] - low * lows[first + j]; };
    if (scales == nullptr) {
      for (int j = 0; j < count; ++j) row[j] = scatter(j);
    } else {
      // The product of two scales can overflow.
      for (int j = 0; j < count; ++j) row[j] = within_one((scatter(j) * scale) * scales[first + j]);
    }
    const Index diagonal = top + i - first;
    if (diagonal >= 0 && diagonal < count) {
      const bool varies = scale > 0 && scale < highest<double>;
      row[diagonal] = scales == nullptr ? without_negative_squares(row[diagonal], i, i)
                      : varies          ? 1
                                        : not_a_number<double>;
    }
  }
  team.barrier();  // Other threads write the entries out.
}

}  // namespace gridstride::detail

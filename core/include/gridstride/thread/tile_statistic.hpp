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
  const Seat seat = seat_in(team, T::Walk::gpu ? 32 : 1);
  const int lanes = T::Walk::gpu ? seat.lanes : 1;
  const auto columns = static_cast<int>(sums.columns);
  for (int i = seat.group; i < sums.rows; i += seat.groups) {
    double* row = sums.row(i).data;
    const double low = lows[top + i];
    const double scale = scales == nullptr ? 1 : scales[top + i];
    GRIDSTRIDE_ROLLED
    for (int j = seat.lane; j < columns; j += lanes) {
      const double scatter = row[j] - low * lows[left + j];
      // The product of two scales can overflow.
      row[j] = scales == nullptr ? scatter : within_one((scatter * scale) * scales[left + j]);
    }
    const Index diagonal = top + i - left;
    if (diagonal >= 0 && diagonal < columns && diagonal % lanes == seat.lane) {
      const bool varies = scale > 0 && scale < highest<double>;
      row[diagonal] = scales == nullptr ? without_negative_squares(row[diagonal], i, i)
                      : varies          ? 1
                                        : not_a_number<double>;
    }
  }
  team.barrier();  // Other threads write the entries out.
}

}  // namespace gridstride::detail

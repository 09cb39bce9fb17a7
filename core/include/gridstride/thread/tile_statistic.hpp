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
  const int groups = T::Walk::gpu ? seat.groups : 1;
  const auto columns = static_cast<int>(sums.columns);
  for (int i = seat.lane; i < sums.rows; i += seat.lanes) {
    double* row = sums.row(i).data;
    const double low = lows[top + i];
    const double scale = scales == nullptr ? 1 : scales[top + i];
    const auto finish = [&](int j, const auto& sum, const auto& other_low, const auto& other_scale) {
      const double scatter = sum[0] - low * other_low[0];
      // The product of two scales can overflow.
      row[j] = scales == nullptr ? scatter : within_one((scatter * scale) * other_scale[0]);
    };
    walk_packs<Unprefetched<typename T::Walk>, 1, T::Walk::batch, true>(
        0, columns, seat.group, groups, finish, Line<const double>{row, 1}, Line{lows + left, 1},
        Line{(scales == nullptr ? lows : scales) + left, 1});
    const Index diagonal = top + i - left;
    if (diagonal >= 0 && diagonal < columns && diagonal % groups == seat.group) {
      const bool varies = scale > 0 && scale < highest<double>;
      row[diagonal] = scales == nullptr ? without_negative_squares(row[diagonal], i, i)
                      : varies          ? 1
                                        : not_a_number<double>;
    }
  }
  team.barrier();  // Other threads write the entries out.
}

}  // namespace gridstride::detail

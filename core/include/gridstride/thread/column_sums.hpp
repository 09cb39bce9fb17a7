// The sums of the columns that the portable Gram kernel stages. Lanes take vectors of a folded row, and on a GPU the
// groups share out the rows.
#pragma once

#include <gridstride/thread/gram_stage.hpp>

namespace gridstride::detail {

template <class Tile, Team T>
class ColumnSums {
 public:
  GRIDSTRIDE_FUNCTION ColumnSums(const T& team, int width) : team_(team), width_(width) {
    for (Vector& sum : sums_) sum = 0;
  }

  GRIDSTRIDE_FUNCTION void add(const StagedRows<double>& rows, int count) {
    const Seat seat = this->seat();
    for (int own = 0; own < most_vectors && column(seat, own) < width_; ++own) {
      const auto row = [&](int at) { return load<Vector>(rows.data + at * rows.pitch + column(seat, own)); };
      const int gap = seat.groups;
      int at = seat.group;
      GRIDSTRIDE_ROLLED
      for (; at + 3 * gap < count; at += 4 * gap)
        sums_[own] += (row(at) + row(at + gap)) + (row(at + 2 * gap) + row(at + 3 * gap));
      GRIDSTRIDE_ROLLED
      for (; at < count; at += gap) sums_[own] += row(at);
    }
  }

  /// `line` is padded to whole vectors, and `scratch` has one for each of a GPU's threads. The whole team calls it.
  GRIDSTRIDE_FUNCTION void write(double* line, double* scratch) const {
    const Seat seat = this->seat();
    for (int own = 0; own < most_vectors; ++own) {
      const Vector sum = merge_groups(team_, Sum{}, sums_[own], seat, reinterpret_cast<Vector*>(scratch));
      if (seat.group == 0 && column(seat, own) < width_) store(line + column(seat, own), sum);
    }
  }

 private:
  using Vector = Simd<double, Tile::width>;
  static constexpr int row_vectors = Tile::rows / Tile::width;
  static constexpr int most_vectors = T::Walk::gpu ? 1 : row_vectors;

  GRIDSTRIDE_FUNCTION Seat seat() const {
    return seat_in(team_, T::Walk::gpu ? lanes_for(ceil_div(width_, Tile::width), row_vectors) : team_.size());
  }
  GRIDSTRIDE_FUNCTION static int column(const Seat& seat, int own) {
    return (own * seat.lanes + seat.lane) * Tile::width;
  }

  const T& team_;
  int width_;
  Vector sums_[most_vectors];
};

}  // namespace gridstride::detail

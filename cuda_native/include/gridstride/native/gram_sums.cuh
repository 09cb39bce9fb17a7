// A warp's part of the native Gram kernel: its sums, on the f64 tensor cores for both input types.
//
// A warp multiplies four rows at a time: lane 4g + t reads row t, column g of each 8-column fragment, which is where
// mma.sync wants both of its operands, so a symmetric tile reads each fragment once. Products of floats are exact in
// double and all sums are in double.
#pragma once

#include <gridstride/native/panel_copy.cuh>
#include <gridstride/thread/block_moves.hpp>
#include <gridstride/thread/gram.hpp>

namespace gridstride::native {

/// sums (16 x 8) += [upper; lower] (16 x 4) times right (4 x 8).
__device__ __forceinline__ void multiply_fragments([[maybe_unused]] double (&sums)[4], [[maybe_unused]] double upper,
                                                   [[maybe_unused]] double lower, [[maybe_unused]] double right) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper), "d"(lower), "d"(right));
#elif __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};\n"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper), "d"(lower), "d"(right));
#else
  __trap();  // The dispatcher keeps GPUs without these tensor cores, and builds for them, away.
#endif
}

template <class T>
struct TensorGram {
  GramOperands<T> operands;
  GramTiling tiling;
  double* partials;
  PanelLayout a;
  PanelLayout b;
  int depth;  // Rows in a stage.
  int a_offset;
  int weights_offset;
  int stage_size;
  bool steady = false;  // The loops of gram_steady.cuh serve.
  // Where a tile goes that has no other splits to wait for. At most one of the two is there.
  GramResult<float> singles = {};
  GramResult<double> doubles = {};
  bool overwrites = false;  // Its beta is 0. Comparing doubles here would wait behind other blocks' products.
  double* column_sums = nullptr;
  TileStatistic statistic = {};
};

/// Which fragments of a tile are multiplied. Fixed patterns waste a few at the edges, but leave the loop free of
/// branches.
enum class Cover { needed, all, upper, top_half };

/// One warp's sums.
template <class Tile, class T>
class WarpSums {
 public:
  static constexpr int a_count = ceil_div(Tile::panel, Tile::row_step);
  static constexpr int b_count = Tile::panel / Tile::column_step;

  /// A lane's elements of four rows.
  struct Step {
    double left[a_count][2];
    double right[b_count];
  };

  __device__ WarpSums(const TensorGram<T>& job, const GramUnit<T>& unit) : job_(job) {
    const auto rank = static_cast<int>(opaque(threadIdx.x));
    const int warp = __shfl_sync(~0U, rank / 32, 0);  // Shows the compiler that it is uniform.
    group_ = Tile::groups > 1 ? warp / (Tile::warp_rows * Tile::warp_columns) : 0;
    top_ = warp / Tile::warp_columns % Tile::warp_rows * 16;
    left_ = warp % Tile::warp_columns * 8;
    const int g = rank % 32 / 4;
    const int stride = Tile::panel > 8 ? 8 : job.tiling.stride;
    row_ = rank % 4 * fold() + g / stride;
    column_ = g % stride;
    rows_ = unit.rows;
    columns_ = unit.columns;
    diagonal_ = unit.diagonal;
  }

  /// Adds `count` rows of a stage, by the leanest loop that covers the tile.
  __device__ __forceinline__ void add(const T* a, const T* b, const T* weights, const double* centres, int count) {
    const int whole = count & -(4 * fold());
    if (weights == nullptr && !job_.operands.centre.known()) {
      add_stage<true>(a, b, weights, centres, whole);
    } else {
      add_stage<false>(a, b, weights, centres, whole);
    }
    if (whole == count) return;
    add_steps<false>(a + whole * job_.a.row_pitch, b + whole * job_.b.row_pitch,
                     weights == nullptr ? nullptr : weights + whole, centres, count - whole);
  }

  /// This lane's row in a step, and the columns of a and b that it reads for each fragment.
  __device__ int own_row() const { return row_; }
  __device__ int a_column(int i, int half) const { return row_of(i) + 8 * half + column_; }
  __device__ int b_column(int j) const { return column_of(j) + column_; }

  template <Cover Shape, int Across>
  __device__ __forceinline__ void add(const Step& step) {
    GRIDSTRIDE_UNROLL
    for (int at = 0; at < a_count * Across; ++at) {
      const int i = at / Across;
      const int j = at % Across;
      if (covers(Shape, i, j)) multiply_fragments(sums_[i][j], step.left[i][0], step.left[i][1], step.right[j]);
    }
  }

  /// Whether each thread has the final sums of all its entries, so that `write` can stand in for `drain`.
  __device__ bool is_whole() const {
    return Tile::groups == 1 && !diagonal_ && rows_ == Tile::panel && columns_ == Tile::panel;
  }

  /// tile = alpha sums, straight from the registers.
  template <class Out>
  __device__ __forceinline__ void write(const Matrix<Out>& tile, double alpha) const {
    const bool pairs = starts_lines_on<2 * sizeof(Out)>(tile);
    Out* const own = &tile(top_ + threadIdx.x % 32 / 4, left_ + threadIdx.x % 4 * 2);
    GRIDSTRIDE_UNROLL
    for (int row = 0; row < 2 * a_count; ++row) {
      const int i = row / 2;
      const int half = row % 2;
      Out* entry = own + (i * Tile::row_step + 8 * half) * tile.row_stride;
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < b_count; ++j, entry += Tile::column_step * tile.column_stride) {
        const Pack<Out, 2> pair{{Out(alpha * sums_[i][j][2 * half]), Out(alpha * sums_[i][j][2 * half + 1])}};
        if (pairs) {
          store(entry, pair);
        } else {
          entry[0] = pair[0];
          entry[tile.column_stride] = pair[1];
        }
      }
    }
  }

  /// Hands the tile to deliver(top, slab) some rows at a time. The groups add their sums to the slab, in `memory`, one
  /// after another. The whole block calls it.
  template <class Deliver>
  __device__ __forceinline__ void drain(double* memory, const Deliver& deliver) const {
    double* own = memory + (top_ + threadIdx.x % 32 / 4) * Tile::slab_pitch + threadIdx.x % 4 * 2;
    constexpr int steps = Tile::slab_rows / Tile::row_step;
    GRIDSTRIDE_UNROLL
    for (int first = 0; first < a_count; first += steps) {
      const int top = first * Tile::row_step;
      if (top >= rows_) break;
      GRIDSTRIDE_ROLLED
      for (int turn = 0; turn < Tile::groups; ++turn) {
        __syncthreads();  // The last group's sums are in, or the stages or the last slab are done with.
        if (turn != group_) continue;
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < steps; ++i) add_to_slab(first + i, own + i * Tile::row_step * Tile::slab_pitch, turn == 0);
      }
      __syncthreads();  // The slab is complete.
      deliver(top, Matrix<double>{memory, min(Tile::slab_rows, rows_ - top), columns_, Tile::slab_pitch, 1});
    }
    __syncthreads();  // The stages may be filled again.
  }

  /// Writes the sums of the centred columns, as one folded row. The whole block calls it, once `memory` is free.
  __device__ __forceinline__ void write_column_sums(double* line, double* memory) const {
    const Seat seat = seat_in(Block{}, 32);
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < b_count; ++j) {
      const double sum = merge_groups(Block{}, Sum{}, merge_in_warp(Sum{}, column_sums_[j], 4), seat, memory);
      const int column = column_of(j) + seat.lane / 4;
      if (seat.group == 0 && seat.lane % 4 == 0 && column < columns_) line[column] = sum;
    }
  }

  /// Each warp of a symmetric tile sees whole rows.
  static constexpr bool has_column_sums = Tile::symmetric && sums_columns<T, double>;

 private:
  /// The i-th row of fragments. `own` is this lane's place in the first of them.
  __device__ __forceinline__ void add_to_slab(int i, double* own, bool starts) const {
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < b_count; ++j) {
      if (!needed(i, j)) continue;
      GRIDSTRIDE_UNROLL
      for (int entry = 0; entry < 4; ++entry) {
        double& total = own[entry / 2 * 8 * Tile::slab_pitch + column_of(j) + entry % 2];
        total = starts ? sums_[i][j][entry] : total + sums_[i][j][entry];
      }
    }
  }

  /// Finds the fixed pattern that is `Across` fragments of a warp wide, or narrower.
  template <bool Plain, int Across = b_count>
  __device__ __forceinline__ void add_stage(const T* a, const T* b, const T* weights, const double* centres,
                                            int count) {
    // A symmetric tile is chosen only for results over half its width.
    if constexpr (Across > (Tile::symmetric ? b_count / 2 + 1 : 1)) {
      if (columns_ <= (Across - 1) * Tile::column_step)
        return add_stage<Plain, Across - 1>(a, b, weights, centres, count);
    }
    if (Tile::symmetric || (Tile::warp_rows > 1 && diagonal_)) {
      add_steps<Plain, Cover::upper, Across>(a, b, weights, centres, count);
    } else if (Tile::nearly_fills(rows_)) {
      add_steps<Plain, Cover::all, Across>(a, b, weights, centres, count);
    } else if constexpr (Tile::in_halves) {
      add_steps<Plain, Cover::top_half, Across>(a, b, weights, centres, count);
    } else {
      add_steps<Plain>(a, b, weights, centres, count);
    }
  }

  /// `Plain` rows are neither centred nor weighted. They, and those of a fixed pattern, make whole steps.
  template <bool Plain, Cover Shape = Cover::needed, int Across = b_count>
  __device__ __forceinline__ void add_steps(const T* a, const T* b, const T* weights, const double* centres,
                                            int count) {
    const int step = 4 * fold();
    a += (group_ * step + row_) * job_.a.row_pitch + (top_ + column_) * job_.a.column_pitch;
    b += (group_ * step + row_) * job_.b.row_pitch + (left_ + column_) * job_.b.column_pitch;
    constexpr bool fixed = Shape != Cover::needed;
    constexpr int steps_at_once = Tile::panel <= 16 ? 4 : Plain && fixed ? 2 : 1;
    constexpr int down = Shape == Cover::upper      ? ceil_div(Across * Tile::column_step, Tile::row_step)
                         : Shape == Cover::top_half ? a_count / 2
                                                    : a_count;
#pragma unroll steps_at_once
    for (int first = group_ * step; first < count; first += Tile::groups * step) {
      const bool present = Plain || fixed || first + row_ < count;
      const auto fragment = [&](const T* values, int pitch, int offset, const double* centre) {
        const double value = values[offset * pitch];
        return Plain ? value : present ? value - centre[offset] : 0.0;
      };
      double right[b_count] = {};
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Across; ++j) {
        if (fixed || (j == 0 && Tile::warp_columns == 1) || column_of(j) < columns_) {
          right[j] = fragment(b, job_.b.column_pitch, column_of(j) - left_, centres + Tile::panel + left_ + column_);
          if constexpr (has_column_sums && !Plain) column_sums_[j] += right[j];
        }
      }
      const double weight = Plain || weights == nullptr || !present ? 1.0 : weights[first + row_];
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < down; ++i) {
        if (!fixed && !(i == 0 && Tile::warp_rows == 1) && row_of(i) >= rows_) break;
        double halves[2] = {};
        GRIDSTRIDE_UNROLL
        for (int half = 0; half < (Tile::panel == 8 ? 1 : 2); ++half) {
          if constexpr (Tile::symmetric) {
            halves[half] = right[2 * i + half];
          } else if (fixed || half == 0 || row_of(i) + 8 < rows_) {
            halves[half] = fragment(a, job_.a.column_pitch, row_of(i) - top_ + 8 * half, centres + top_ + column_);
          }
          if constexpr (!Plain) halves[half] *= weight;
        }
        GRIDSTRIDE_UNROLL
        for (int j = 0; j < Across; ++j) {
          if (fixed ? covers(Shape, i, j) : needed(i, j))
            multiply_fragments(sums_[i][j], halves[0], halves[1], right[j]);
        }
      }
      a += Tile::groups * step * job_.a.row_pitch;
      b += Tile::groups * step * job_.b.row_pitch;
    }
  }

  __device__ static constexpr bool covers(Cover shape, int i, int j) {
    return shape != Cover::upper || (j + 1) * Tile::warp_columns > 2 * i * Tile::warp_rows;
  }
  __device__ int fold() const { return Tile::panel > 8 ? 1 : job_.tiling.fold; }
  __device__ int row_of(int i) const { return top_ + i * Tile::row_step; }
  __device__ int column_of(int j) const { return left_ + j * Tile::column_step; }
  __device__ bool needed(int i, int j) const {
    const bool inside = (j == 0 && Tile::warp_columns == 1) || column_of(j) < columns_;
    return inside && (Tile::symmetric ? j >= 2 * i : Tile::warp_rows == 1 || !diagonal_ || column_of(j) >= row_of(i));
  }

  const TensorGram<T>& job_;
  double sums_[a_count][b_count][4] = {};
  double column_sums_[b_count] = {};
  int group_, top_, left_;  // Of the warp.
  int row_, column_;        // Of the lane, in a fragment.
  int rows_, columns_;      // Of the tile.
  bool diagonal_;
};

}  // namespace gridstride::native

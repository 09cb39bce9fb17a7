// The native Gram kernel's loops for wide results, which the tensor cores bound.
//
// A warp issues in order, so its tensor core idles during every branch or wait. These loops have their layout and their
// choices compiled in, and load each step's fragments during the products of the one before, across barriers too.
#pragma once

#include <gridstride/native/gram_sums.cuh>
#include <gridstride/native/gram_tiles.hpp>

namespace gridstride::native {

/// A `PanelLayout` in rows, or `Down` the columns, as constants.
template <class Tile, class T, bool Down, bool Wide>
struct SteadyLayout {
  static constexpr bool down = Down;
  static constexpr int depth = Tile::steady_depth;
  static constexpr int pack = Wide ? access_bytes / sizeof(T) : 1;
  static constexpr int lanes = (Down ? depth : Tile::panel) / pack;  // To a line.
  static constexpr int groups = Tile::threads / lanes;
  static constexpr int copies = (Down ? Tile::panel : depth) / groups;
  static constexpr int pitch = Down ? pitch_of_columns(depth) : pitch_of_rows<T>(Tile::panel);
  static constexpr int row_pitch = Down ? 1 : pitch;
  static constexpr int column_pitch = Down ? pitch : 1;
};

/// A thread's part in copying a block of an operand, one stage after another.
template <class Layout, class T>
class SteadyCopy {
 public:
  __device__ explicit SteadyCopy(const Matrix<const T>& block, unsigned rank) : rank_(rank) {
    const Matrix<const T> lines = Layout::down ? block.transposed() : block;
    from_ = reinterpret_cast<const char*>(&lines(line(), place()));
    line_step_ = Layout::groups * lines.row_stride * size;
    stage_step_ = Layout::depth * block.row_stride * size;
    columns_ = static_cast<int>(block.columns);
  }

  /// Starts the next stage, if any of the `rows` left are for it, and completes it with zeros.
  __device__ __forceinline__ void start(T* stage, int rows) {
    const auto target = copy_target(stage + line() * Layout::pitch + place());
    const int length = Layout::down ? rows : columns_;
    const int lines = place() < length ? (Layout::down ? columns_ : rows) - line() : 0;  // From this thread's first.
    const char* from = from_;
    GRIDSTRIDE_UNROLL
    for (int copy = 0; copy < Layout::copies; ++copy) {
      const int skipped = copy * Layout::groups;
      if (copy > 0) from = opaque(from + line_step_);  // Or each copy's offset would be multiplied out.
      if (rows > 0)
        copy_or_clear_async<Layout::pack * size>(target + skipped * Layout::pitch * size, from, skipped < lines);
    }
    from_ += stage_step_;
  }

 private:
  static constexpr int size = sizeof(T);

  __device__ int line() const { return static_cast<int>(rank_ / Layout::lanes); }
  __device__ int place() const { return static_cast<int>(rank_ % Layout::lanes * Layout::pack); }

  unsigned rank_;
  const char* from_;
  Index line_step_;
  Index stage_step_;
  int columns_;
};

/// `Plain` rows are not centred. Only a tile with the `upper` cover takes a and b from one panel.
template <class InA, class InB, bool Plain, Cover Shape, int Across, class Tile, class T>
__device__ __forceinline__ void run_steady_loop(const TensorGram<T>& job, const GramUnit<T>& unit, T* stages,
                                                const double* centres, WarpSums<Tile, T>& sums) {
  using Sums = WarpSums<Tile, T>;
  constexpr int depth = Tile::steady_depth;
  constexpr int steps = depth / 4;
  constexpr int lead = Tile::stages - 1;
  constexpr bool one_panel = Shape == Cover::upper;
  const unsigned rank = opaque(threadIdx.x);  // Or the offsets of all these loops would be kept from unit to unit.
  SteadyCopy<InA, T> a(unit.a, rank);
  SteadyCopy<InB, T> b(unit.b, rank);
  int rows = static_cast<int>(unit.a.rows);  // From the stage that is being loaded.
  GRIDSTRIDE_ROLLED
  for (int stage = 0; stage < lead; ++stage) {
    b.start(stages + stage * job.stage_size, rows - stage * depth);
    if (!one_panel) a.start(stages + stage * job.stage_size + job.a_offset, rows - stage * depth);
    commit_copies();
  }
  wait_for_copies<lead - 1>();
  __syncthreads();  // The first stage and the centres have arrived.

  int full = 0;
  int empty = lead * job.stage_size;
  const auto load_step = [&](int step) {
    const int row = 4 * step + sums.own_row();
    const double share = row < rows ? -1 : 0;  // The padding stays zero.
    const auto element = [&]<class Layout>(Layout, int panel, const double* centre, int column) {
      const double value = stages[panel + row * Layout::row_pitch + column * Layout::column_pitch];
      return Plain ? value : fma(share, centre[column], value);
    };
    typename Sums::Step loaded{};
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < Across; ++j) loaded.right[j] = element(InB{}, full, centres + Tile::panel, sums.b_column(j));
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < 2 * Sums::a_count; ++i)
      loaded.left[i / 2][i % 2] =
          element(InA{}, full + (one_panel ? 0 : job.a_offset), centres, sums.a_column(i / 2, i % 2));
    return loaded;
  };
  auto next = load_step(0);
  GRIDSTRIDE_ROLLED
  while (rows > 0) {
    GRIDSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const auto present = next;
      if (step == steps - 1) {
        commit_copies();
        wait_for_copies<lead - 1>();
        __syncthreads();  // The next stage has arrived, and all have loaded this one.
        empty = full;
        full = full == lead * job.stage_size ? 0 : full + job.stage_size;
        rows -= depth;
      }
      next = load_step((step + 1) % steps);
      if (step == 0) b.start(stages + empty, rows - lead * depth);
      if (step == 1 && !one_panel) a.start(stages + empty + job.a_offset, rows - lead * depth);
      sums.template add<Shape, Across>(present);
    }
  }
}

template <class Tile, class T>
bool suits_steady_loops(const TensorGram<T>& job) {
  const auto suits = [](const Matrix<const T>& m, const PanelLayout& layout) {
    return Tile::nearly_fills(clipped(0, Tile::panel, m.columns)) && layout.order != PanelLayout::Order::flat;
  };
  return suits(job.operands.a, job.a) && suits(job.operands.b, job.b) && job.operands.weights.data == nullptr &&
         job.tiling.split_length <= highest<int>;
}

template <class F>
__device__ __forceinline__ void with_constant(bool condition, const F& f) {
  condition ? f(std::true_type{}) : f(std::false_type{});
}

/// The whole block calls it.
template <class Tile, class T>
__device__ __forceinline__ void stream_steadily(const TensorGram<T>& job, const GramUnit<T>& unit, T* stages,
                                                const double* centres, WarpSums<Tile, T>& sums) {
  const auto down = [](const PanelLayout& layout) { return layout.order == PanelLayout::Order::columns; };
  const auto in_packs = [&](const PanelLayout& layout, const Matrix<const T>& block) {
    return layout.wide && (down(layout) ? block.rows : block.columns) % (access_bytes / Index{sizeof(T)}) == 0;
  };
  const auto run = [&]<class InA, class InB, class Plain>(InA, InB, Plain) {
    constexpr int across = WarpSums<Tile, T>::b_count;
    if constexpr (std::same_as<InA, InB>) {
      if (unit.diagonal)
        return run_steady_loop<InA, InB, Plain::value, Cover::upper, across>(job, unit, stages, centres, sums);
    }
    if (Tile::nearly_fills(unit.columns))
      return run_steady_loop<InA, InB, Plain::value, Cover::all, across>(job, unit, stages, centres, sums);
    run_steady_loop<InA, InB, Plain::value, Cover::all, across / 2>(job, unit, stages, centres, sums);
  };
  with_constant(down(job.b), [&]<class Down>(Down) {
    with_constant(in_packs(job.a, unit.a) && in_packs(job.b, unit.b), [&]<class Wide>(Wide) {
      const SteadyLayout<Tile, T, Down::value, Wide::value> in_b;
      // Only a symmetric product is centred.
      if (down(job.a) != Down::value)
        return run(SteadyLayout<Tile, T, !Down::value, Wide::value>{}, in_b, std::true_type{});
      with_constant(!job.operands.centre.known(), [&](auto plain) { run(in_b, in_b, plain); });
    });
  });
}

}  // namespace gridstride::native

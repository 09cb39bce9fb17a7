// Brings a stage of rows into scratch for the portable Gram kernel, centred and weighed.
#pragma once

#include <gridstride/ops/gram_problems.hpp>
#include <gridstride/ops/stream_problems.hpp>
#include <gridstride/plan/gram_plan.hpp>
#include <gridstride/thread/block_moves.hpp>
#include <gridstride/thread/panel.hpp>

namespace gridstride::detail {

/// A GPU's copies of `Width` elements each. They pass through no register, and so all of them are in flight at once.
template <int Width, class Element>
GRIDSTRIDE_FUNCTION void copy_lines_async(const Matrix<const Element>& from, const Matrix<Element>& to,
                                          const Seat& seat) {
  const int step = seat.lanes * Width;
  GRIDSTRIDE_ROLLED
  for (int line = seat.group; line < static_cast<int>(from.rows); line += seat.groups) {
    const Element* source = &from(line, seat.lane * Width);
    Element* target = &to(line, seat.lane * Width);
    for (int at = seat.lane * Width; at < static_cast<int>(from.columns); at += step) {
      copy_async<Width * sizeof(Element)>(target, source);
      source += step * from.column_stride;
      target += step * static_cast<int>(to.column_stride);
    }
  }
}

/// Copies a block of an operand into rows of scratch, in the order that suits the operand.
template <Team T, class Element, class Work>
GRIDSTRIDE_FUNCTION void stage_block(const T& team, Matrix<const Element> from, Work* to, int pitch) {
  Matrix<Work> staged{to, from.rows, from.columns, pitch, 1};
  int lanes = from.columns > 32 ? 8 : 4;
  if (from.column_stride == 1 && from.row_stride == pitch && from.columns == pitch) {
    from = row_major(from.data, 1, from.rows * pitch);
    staged = row_major(to, 1, from.columns);
    lanes = team.size();
  } else if (from.column_major() || from.columns < 8) {
    from = from.transposed();
    staged = staged.transposed();
    lanes = from.rows < 8 ? team.size() : 32;
  }
  const Seat seat = seat_in(team, T::Walk::gpu ? lanes : 1);
  if constexpr (T::Walk::gpu && std::same_as<Element, Work>) {
    constexpr int pack = access_bytes / sizeof(Work);
    if (starts_lines_on<access_bytes>(from) && starts_lines_on<access_bytes>(staged) && from.columns % pack == 0) {
      copy_lines_async<pack>(from, staged, seat);
    } else {
      copy_lines_async<1>(from, staged, seat);
    }
    commit_copies();
    wait_for_copies();
  } else {
    GRIDSTRIDE_ROLLED
    for (int line = seat.group; line < from.rows; line += seat.groups) {
      map_line<typename T::Walk>(Copy{}, staged.row(line), static_cast<int>(from.columns), seat.lane, seat.lanes, false,
                                 from.row(line));
    }
  }
}

/// Where the rows of a stage lie in scratch.
struct GramStage {
  int depth;
  int a_pitch;
  int b_pitch;
  int b_offset;
  int centres_offset;
  int totals_offset;  // A CPU's.
  int size;
};

/// A stage's rows as the micro-tiles read them, `fold` in each.
template <class Work>
struct StagedRows {
  const Work* data;
  int pitch;
};

/// What is subtracted from each place of a folded row, for a tile whose columns start at `first`.
template <Team T, class Element, class Work>
GRIDSTRIDE_FUNCTION void stage_centres(const T& team, const GramOperands<Element>& operands, const GramTiling& tiling,
                                       Index first, Work* centres) {
  for (int at = team.rank(); at < tiling.panel; at += team.size()) {
    const Index column = first + (tiling.fold > 1 ? at % tiling.stride : at);
    const bool centred = operands.centre.known() && column < operands.a.columns;
    centres[at] = centred ? static_cast<Work>(operands.centre[column].high) : 0;
  }
}

template <class Tile, Team T, class Element, class Work>
GRIDSTRIDE_FUNCTION void centre_and_weigh(const T& team, const GramTiling& tiling, const Matrix<Work>& staged,
                                          const Work* centres, const Line<const Element>& weights) {
  using Vector = Simd<Work, Tile::width>;
  const auto rows = static_cast<int>(staged.rows);
  const int width = static_cast<int>(staged.columns) + (tiling.fold - 1) * tiling.stride;
  const Seat seat = seat_in(team, T::Walk::gpu ? lanes_for(ceil_div(width, Tile::width), 8) : 1);
  for (int row = seat.group * tiling.fold; row < rows; row += seat.groups * tiling.fold) {
    for (int at = seat.lane * Tile::width; at < width; at += seat.lanes * Tile::width) {
      Work* place = staged.row(row).data + at;
      Vector values = load<Vector>(place) - load<Vector>(centres + at);
      if (weights.data != nullptr && tiling.fold == 1) {
        values *= Vector(weights[row]);
      } else if (weights.data != nullptr) {
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < Tile::width; ++i) {
          const int own = row + ((at + i) >> trailing_zeros(tiling.stride));
          values.lanes[i] *= own < rows ? weights[own] : 0;
        }
      }
      store(place, values);
    }
  }
}

/// A CPU converts, centres and weighs contiguous rows as it copies them.
template <int Width, Team T, class Element, class Work>
GRIDSTRIDE_FUNCTION void stage_in_one_pass(const T& team, const Matrix<const Element> from, const Work* centres,
                                           const Line<const Element> weights, Work* to, int pitch) {
  using Vector = Simd<Work, Width>;
  using Elements = Pack<Element, Width>;
  const auto columns = static_cast<int>(from.columns);
  const auto stage = [&](int row, int at, const Elements& elements) {
    const auto converted = leading<Width, Work>(elements);
    auto values = load<Vector>(&converted);
    if (centres != nullptr) values -= load<Vector>(centres + at);
    if (weights.data != nullptr) values *= Vector(weights[row]);
    store(to + row * pitch + at, values);
  };
  for (int row = team.rank(); row < from.rows; row += team.size()) {
    const Element* source = from.row(row).data;
    if (columns < Width) {
      // What follows a narrow row lands in the padding, so packed rows can be read a vector at a time.
      const bool followed = from.row_stride == columns && (from.rows - row) * columns >= Width;
      Elements padded{};
      for (int i = 0; !followed && i < columns; ++i) padded[i] = source[i];
      stage(row, 0, load<Elements>(followed ? source : padded.item));
      continue;
    }
    for (int at = 0; at < columns - Width; at += Width) stage(row, at, load<Elements>(source + at));
    stage(row, columns - Width, load<Elements>(source + columns - Width));  // It may overlap the one before.
  }
}

/// Stages the rows of `from`, and completes the last folded row with zeros. They are changed if `centres` is set.
template <class Tile, Team T, class Element, class Work>
GRIDSTRIDE_FUNCTION StagedRows<Work> stage_rows(const T& team, const GramTiling& tiling,
                                                const Matrix<const Element>& from,
                                                const std::type_identity_t<Work>* centres,
                                                const Line<const std::type_identity_t<Element>>& weights, Work* to,
                                                int pitch) {
  const auto rows = static_cast<int>(from.rows);
  const auto columns = static_cast<int>(from.columns);
  if constexpr (!T::Walk::gpu && std::same_as<Element, Work>) {
    const bool whole_vectors = tiling.fold == 1
                                   ? columns % (Tile::b_panels * Tile::width) == 0 && columns % Tile::a_width == 0
                                   : columns == pitch && from.row_stride == pitch && rows % tiling.fold == 0;
    // The caches stage short dense rows as well as a copy would.
    if (centres == nullptr && whole_vectors && from.column_stride == 1 && from.row_stride <= 2 * tiling.panel)
      return {from.data, static_cast<int>(from.row_stride) * tiling.fold};
  }
  if constexpr (!T::Walk::gpu) {
    if (tiling.fold == 1 && from.column_stride == 1 && (columns >= Tile::width || from.row_stride == columns)) {
      stage_in_one_pass<Tile::width>(team, from, centres, weights, to, pitch);
      return {to, pitch};
    }
  }
  if (T::Walk::gpu || tiling.fold > 1) {
    stage_block(team, from, to, pitch);
  } else if constexpr (!T::Walk::gpu) {
    for (int left = team.rank() * Tile::width; left < columns; left += team.size() * Tile::width)
      fill_panel<Tile::width, T>(from.transposed().block(left, 0, columns - left, rows), to + left, pitch);
  }
  for (int at = rows * pitch + team.rank(); at < round_up(rows, tiling.fold) * pitch; at += team.size())
    to[at] = centres == nullptr ? 0 : centres[at & (pitch - 1)];
  if (centres != nullptr) {
    team.barrier();  // The rows are staged; other threads now take them.
    centre_and_weigh<Tile>(team, tiling, Matrix<Work>{to, rows, columns, pitch, 1}, centres, weights);
  }
  return {to, pitch * tiling.fold};
}

}  // namespace gridstride::detail

// Packing: copies an operand of any layout into the one form that the tiled kernels read,
//   packed[step][panel][k][lane] = source(panel * Width + lane, step * depth + k),  zero outside the source.
// A tile's share of one step is then a single aligned run of memory, and no kernel needs edge or layout cases.
#pragma once

#include <gridstride/ops/angles.hpp>
#include <gridstride/ops/gate.hpp>
#include <gridstride/thread/team.hpp>
#include <gridstride/thread/watch.hpp>

namespace gridstride::detail {

template <class T, int Width>
struct Panels {
  T* data;
  Index count;
  int depth;

  GRIDSTRIDE_FUNCTION T* at(Index step, Index panel) const { return data + (step * count + panel) * (depth * Width); }
};

inline constexpr int pack_threads = 256;

template <class T, int Width>
struct Packing {
  Matrix<const T> source;
  Panels<T, Width> panels;
  Index steps;
  const RowFrame* frames;
  int group;  // A block packs one step of this many panels at a time.
  Index groups;

  GRIDSTRIDE_FUNCTION Index units() const { return groups * steps; }
};

template <Team T, class Element, int Width>
GRIDSTRIDE_FUNCTION void pack_unit(const T& team, const Packing<Element, Width>& packing, const Watch<Element>& watch,
                                   Index unit) {
  const Matrix<const Element>& source = packing.source;
  const int depth = packing.panels.depth;
  // Neighbouring blocks, and a CPU thread's successive reads, follow the source through memory.
  const bool down = source.column_major();
  const Quotient place = divide(unit, down ? packing.groups : packing.steps);
  const Index step = down ? place.whole : place.rest;
  const Index first_panel = (down ? place.rest : place.whole) * packing.group;

  unsigned seen[Width] = {};
  const auto pack_column = [&](int panel, int k) {
    const Index top = (first_panel + panel) * Width;
    const Index column = step * depth + k;
    Pack<Element, Width> values{};
    if (column < source.columns && top + Width <= source.rows) {
      const Line<const Element> line = source.column(column, top);
      values = !T::Walk::gpu && line.stride == 1 ? load<Pack<Element, Width>>(line.data)
                                                 : load_pack<typename T::Walk, Width, false>(line, 0);
    } else if (column < source.columns) {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Width; ++i) {
        if (top + i < source.rows) values[i] = source(top + i, column);
      }
    }
    if (packing.frames != nullptr) {
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < Width; ++i) {
        values[i] = static_cast<Element>(packing.frames[gridstride::min(top + i, source.rows - 1)](values[i]));
      }
    }
    if (watch.flags != nullptr) {
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < Width; ++i) seen[i] |= watch.inspect(values[i]);
    }
    store(packing.panels.at(step, first_panel + panel) + k * Width, values);
  };
  const int panels = clipped(first_panel, packing.group, packing.panels.count);
  if constexpr (T::Walk::gpu) {
    for (int item = team.rank(); item < panels * depth; item += team.size()) pack_column(item / depth, item % depth);
  } else {
    const int columns = clipped(step * depth, depth, source.columns);
    for (int outer = team.rank(); outer < (down ? columns : panels); outer += team.size()) {
      for (int inner = 0; inner < (down ? panels : columns); ++inner)
        pack_column(down ? inner : outer, down ? outer : inner);
    }
  }
  GRIDSTRIDE_UNROLL
  for (int i = 1; i < Width; ++i) seen[0] |= seen[i];
  watch.report(seen[0]);
}

/// Both operands in one launch.
template <class T, int AWidth, int BWidth>
struct PackJob {
  Packing<T, AWidth> a;
  Packing<T, BWidth> b;
  Watch<T> watch;
  Gate gate;
  Index blocks;

  GRIDSTRIDE_FUNCTION Index units() const { return a.units() + b.units(); }
};

template <Team T, class Job>
GRIDSTRIDE_FUNCTION void pack_operands(const T& team, const Job& job) {
  if (job.gate.shut()) return;
  for (Index unit = team.block(); unit < job.units(); unit += team.blocks()) {
    if (unit < job.a.units()) {
      pack_unit(team, job.a, job.watch, unit);
    } else {
      pack_unit(team, job.b, job.watch, unit - job.a.units());
    }
  }
}

}  // namespace gridstride::detail

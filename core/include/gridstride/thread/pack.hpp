// Packing: copies an operand of any layout into the one form that the tiled kernels read,
//   packed[step][panel][k][lane] = source(panel * Width + lane, step * depth + k),  zero outside the source.
// A tile's share of one step is then a single aligned run of memory, and no kernel needs edge or layout cases.
#pragma once

#include <gridstride/ops/gate.hpp>
#include <gridstride/ops/row_frame.hpp>
#include <gridstride/plan/pairs_plan.hpp>
#include <gridstride/thread/panel.hpp>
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

/// A GPU block packs one step of some panels, a thread each column of each.
template <Team T, class Element, int Width>
GRIDSTRIDE_FUNCTION void pack_on_gpu(const T& team, const Packing<Element, Width>& packing, const Watch<Element>& watch,
                                     Index step, Index first_panel, int panels) {
  const Matrix<const Element>& source = packing.source;
  const int depth = packing.panels.depth;
  unsigned seen = 0;
  for (int item = team.rank(); item < panels * depth; item += team.size()) {
    const Index top = first_panel * Width + item / depth * Width;
    const Index column = step * depth + item % depth;
    Pack<Element, Width> values{};
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (column < source.columns && top + i < source.rows) values[i] = source(top + i, column);
    }
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (packing.frames != nullptr)
        values[i] = static_cast<Element>(packing.frames[gridstride::min(top + i, source.rows - 1)](values[i]));
      if (watch.flags != nullptr) seen |= watch.inspect(values[i]);
    }
    store(packing.panels.at(step, first_panel) + item * Width, values);
  }
  watch.report(seen);
}

/// Puts the `count` columns of a CPU's panel through the frames of its `rows`.
template <int Width, class Element>
GRIDSTRIDE_FUNCTION void frame_panel(Element* panel, int count, const RowFrame* frames, int rows) {
  // Member by member, as vectors read them.
  double members[4][Width] = {};
  for (int i = 0; i < rows; ++i) {
    members[0][i] = frames[i].scale;
    members[1][i] = frames[i].mean_high;
    members[2][i] = frames[i].mean_low;
    members[3][i] = frames[i].inverse_length;
  }
  for (Element* column = panel; column < panel + count * Width; column += Width) {
    GRIDSTRIDE_VECTOR_LOOP
    for (int i = 0; i < Width; ++i)
      column[i] = static_cast<Element>(RowFrame{members[0][i], members[1][i], members[2][i], members[3][i]}(column[i]));
  }
}

/// A CPU thread packs one step of panels `first`, `first + gap`, ... before `end`, of which the first lands at `to`.
template <Team T, class Element, int Width>
GRIDSTRIDE_COLD_FUNCTION void pack_on_cpu(const Packing<Element, Width>& packing, Watch<Element> watch, Index step,
                                          Index first, Index end, int gap, Element* to) {
  const Matrix<const Element>& source = packing.source;
  const int depth = packing.panels.depth;
  const int count = clipped(step * depth, depth, source.columns);
  // A column-major operand is read a few columns at a time, which the prefetcher can follow.
  const int band = source.column_major() && end - first > 2 ? 16 : count;
  unsigned unusual = 0;
  for (int left = 0; left < count; left += band) {
    const int columns = clipped(left, band, count);
    for (Index index = first; index < end; index += gap) {
      const int rows = gridstride::max(clipped(index * Width, Width, source.rows), 0);
      const Index top = rows > 0 ? index * Width : 0;
      Element* panel = to + ((index - first) * depth + left) * Width;
      fill_panel<Width, T>(source.block(top, step * depth + left, rows, columns), panel, Width);
      if (packing.frames != nullptr) frame_panel<Width>(panel, columns, packing.frames + top, rows);
      if (watch.flags == nullptr) continue;
      for (int at = 0; at < columns * Width; ++at) unusual |= unsigned{!watch.usual.contains(panel[at])};
    }
  }
  watch.report(unusual);
}

template <Team T, class Element, int Width>
GRIDSTRIDE_FUNCTION void pack_unit(const T& team, const Packing<Element, Width>& packing, const Watch<Element>& watch,
                                   Index unit) {
  // Neighbouring blocks follow the source through memory.
  const bool down = packing.source.column_major();
  const Quotient place = divide(unit, down ? packing.groups : packing.steps);
  const Index step = down ? place.whole : place.rest;
  const Index first = (down ? place.rest : place.whole) * packing.group;
  const int panels = clipped(first, packing.group, packing.panels.count);
  if constexpr (T::Walk::gpu) {
    pack_on_gpu(team, packing, watch, step, first, panels);
  } else if (team.rank() < panels) {
    pack_on_cpu<T>(packing, watch, step, first + team.rank(), first + panels, team.size(),
                   packing.panels.at(step, first + team.rank()));
  }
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

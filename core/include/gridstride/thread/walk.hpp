// How `lanes` threads read a line together, the loop under every memory-bound kernel.
//
// Lane l takes packs l, l + lanes, l + 2 lanes, ... and loads a batch of them before it uses the first, so that a
// warp's accesses coalesce and several are in flight. On the CPU one lane is usual, a pack is a cache line, and the
// compiler turns the loop over a pack into vector instructions.
#pragma once

#include <gridstride/base/memory.hpp>
#include <gridstride/base/strided.hpp>
#include <gridstride/thread/run_steps.hpp>

namespace gridstride::detail {

struct GpuWalk {
  static constexpr bool gpu = true;
  static constexpr int pack_bytes = access_bytes;
  static constexpr int batch = 4;
  static constexpr int scalar_batch = 8;  // For lines that packs cannot read.
  static constexpr int prefetch_bytes = 0;
};

struct CpuWalk {
  static constexpr bool gpu = false;
  static constexpr int pack_bytes = cache_line_bytes;
  static constexpr int batch = 1;
  static constexpr int scalar_batch = 1;
  static constexpr int prefetch_bytes = 2048;  // The hardware's prefetcher stops at every page.
};

template <class Walk>
struct Unprefetched : Walk {
  static constexpr int prefetch_bytes = 0;
};

/// Elements in one access to lines of these types.
template <class Walk, class... Values>
GRIDSTRIDE_FUNCTION constexpr int pack_width() {
  int widest = sizeof(float);
  ((widest = static_cast<int>(sizeof(Values)) > widest ? static_cast<int>(sizeof(Values)) : widest), ...);
  return (std::is_arithmetic_v<Values> && ...) && widest < Walk::pack_bytes ? Walk::pack_bytes / widest : 1;
}

/// Whether packs of the line are single accesses.
template <class Walk, int Width, class T>
GRIDSTRIDE_FUNCTION bool is_dense(const Line<T>& line) {
  return line.stride == 1 && (!Walk::gpu || is_aligned(line.data, alignof(Pack<std::remove_const_t<T>, Width>)));
}
template <class Walk, int Width>
GRIDSTRIDE_FUNCTION bool is_dense(const Count& /*line*/) {
  return true;
}

template <class Walk, int Width, bool Dense, class L>
GRIDSTRIDE_FUNCTION Pack<typename L::Value, Width> load_pack(const L& line, int at) {
  using Loaded = Pack<typename L::Value, Width>;
  if constexpr (Dense && !std::is_same_v<L, Count>) {
    if constexpr (Walk::prefetch_bytes > 0) prefetch(line.data + at, Walk::prefetch_bytes);
    return load<Loaded>(line.data + at);
  } else {
    if constexpr (!Walk::gpu && Width > 1 && !std::is_same_v<L, Count>) {
      if (line.stride == 1) return load_pack<Walk, Width, true>(line, at);  // It is another line that is not dense.
    }
    Loaded pack;
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Width; ++i) pack[i] = line[at + i];
    return pack;
  }
}

template <class T, int Width, int Batch>
struct Packs {
  Pack<T, Width> pack[Batch];
};

/// Calls visit(at, packs...) for this lane's share of the whole packs in [begin, end).
template <class Walk, int Width, int Batch, bool Dense, class Visit, class... Lines>
GRIDSTRIDE_FUNCTION void walk_packs(int begin, int end, int lane, int lanes, const Visit& visit,
                                    const Lines&... lines) {
  const int step = (Dense ? lanes : opaque(lanes)) * Width;
  const int last = end - Width;
  GRIDSTRIDE_ROLLED
  for (int at = begin + lane * Width; at <= last; at += step * Batch) {
    [[maybe_unused]] const auto load_batch = [&]<class L>(const L& line) {
      // Zeroed, or registers that a load may skip would count as live through the whole kernel.
      Packs<typename L::Value, Width, Batch> batch{};
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Batch; ++i) {
        if (i == 0 || at + i * step <= last) batch.pack[i] = load_pack<Walk, Width, Dense>(line, at + i * step);
      }
      return batch;
    };
    const auto visit_batch = [&](const auto&... batches) {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Batch; ++i) {
        if (i == 0 || at + i * step <= last) visit(at + i * step, batches.pack[i]...);
      }
    };
    visit_batch(load_batch(lines)...);
  }
}

/// Walks as much of [0, count) as is worth reading in packs, and returns where the rest begins.
/// A GPU reads lines that are not dense one coalesced element at a time; a CPU gathers them into packs.
/// Batches shrink as `Load`, the lines and other claims on the registers, grows.
template <class Walk, int Width, int Load, class Visit, class... Lines>
GRIDSTRIDE_FUNCTION int walk_bulk(int count, int lane, int lanes, bool dense, const Visit& visit,
                                  const Lines&... lines) {
  constexpr int share = ceil_div(Load, 2);
  if (dense) {
    walk_packs<Walk, Width, (Walk::batch > share ? Walk::batch / share : 1), true>(0, count, lane, lanes, visit,
                                                                                   lines...);
  } else if constexpr (Walk::gpu) {
    walk_packs<Walk, 1, ceil_div(Walk::scalar_batch, Width < 4 && Load > 1 ? 2 * share : share), false>(
        0, count, lane, lanes, visit, lines...);
    return count;
  } else {
    walk_packs<Walk, Width, Walk::batch, false>(0, count, lane, lanes, visit, lines...);
  }
  return count - count % Width;
}

/// out[i] = f(in[i]...) for i < count. `bypass` is as for `store`.
template <class Walk, class F, class Out, class... Lines>
GRIDSTRIDE_FUNCTION void map_line(const F& f, const Line<Out>& out, int count, int lane, int lanes, bool bypass,
                                  const Lines&... in) {
  constexpr int width = pack_width<Walk, Out, typename Lines::Value...>();
  const auto write = [&](int at, const auto& first, const auto&... more) {
    constexpr int size = std::remove_reference_t<decltype(first)>::size;
    Pack<Out, size> results;
    GRIDSTRIDE_VECTOR_LOOP
    for (int i = 0; i < size; ++i) results[i] = static_cast<Out>(f(first[i], more[i]...));
    if (size > 1 && (Walk::gpu || out.stride == 1)) {
      store(out.data + at, results, bypass);
    } else {
      for (int i = 0; i < size; ++i) out[at + i] = results[i];
    }
  };
  const bool dense = is_dense<Walk, width>(out) && (is_dense<Walk, width>(in) && ...);
  const int rest = walk_bulk<Walk, width, sizeof...(in) + 1>(count, lane, lanes, dense, write, in...);
  walk_packs<Walk, 1, 1, false>(rest, count, lane, lanes, write, in...);
}

/// From `Width` to `longest_run` values of a line, side by side: where they lie, if they are so already.
template <class Walk, int Width, class Value>
class Run {
 public:
  template <class L>
  GRIDSTRIDE_FUNCTION Run(const L& line, int first, int count) {
    if constexpr (std::same_as<L, Line<const Value>>) {
      if (line.stride == 1) {
        data_ = line.data + first;
        for (int at = 0; at < count; at += Width) prefetch(data_ + at, Walk::prefetch_bytes);
        return;
      }
    }
    int next = 0;
    do {
      const int at = gridstride::min(next, count - Width);
      const auto pack = load_pack<Walk, Width, false>(line, first + at);
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < Width; ++i) copy_[at + i] = static_cast<Value>(pack[i]);
      next += Width;
    } while (next < count);
    data_ = copy_;
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  GRIDSTRIDE_FUNCTION const Value* data() const { return data_; }

 private:
  alignas(cache_line_bytes) Value copy_[longest_run];
  const Value* data_;
};

template <class Walk, int Width, TakesRuns Fold, class State, class... Lines>
GRIDSTRIDE_FUNCTION State fold_runs(const Fold& fold, State state, int count, const Lines&... in) {
  for_each_run(count, [&](int first, int length) {
    state = add_run(fold.op, state, length, Run<Walk, Width, typename Fold::Value>(in, first, length).data()...);
  });
  return state;
}

/// Folds this lane's share of in[0..count) into `state`.
template <class Walk, class Fold, class State, class... Lines>
GRIDSTRIDE_FUNCTION State fold_line(const Fold& fold, State state, const Count& positions, int count, int lane,
                                    int lanes, const Lines&... in) {
  constexpr int width = pack_width<Walk, typename Lines::Value...>();
  const auto add = [&](int at, const auto& first, const auto&... more) {
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < first.size; ++i) state = fold.step(state, positions[at + i], first[i], more[i]...);
  };
  const bool dense = (is_dense<Walk, width>(in) && ...);
  int rest = 0;
  if constexpr (Walk::gpu) {
    rest =
        walk_bulk<Walk, width, sizeof...(in) + (sizeof(State) > sizeof(double)) + (sizeof(State) > 3 * sizeof(double))>(
            count, lane, lanes, dense, add, in...);
  } else if constexpr (TakesRuns<Fold>) {
    if (lanes == 1 && count >= gridstride::max(width, shortest_run<typename Fold::Value>))
      return fold_runs<Walk, width>(fold, state, count, in...);
  } else if (count >= width) {
    // One chain for each place in a pack: the chains are the lanes of a vector.
    Pack<State, width> chains;
    GRIDSTRIDE_VECTOR_LOOP
    for (int i = 0; i < width; ++i) chains[i] = fold.identity();
    const auto add_to_chains = [&](int at, const auto&... packs) {
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < width; ++i) chains[i] = fold.step(chains[i], positions[at + i], packs[i]...);
    };
    rest = walk_bulk<Walk, width, 1>(count, lane, lanes, dense, add_to_chains, in...);
    state = fold.merge(state, merge_pack(chains, [&](const State& x, const State& y) { return fold.merge(x, y); }));
  }
  walk_packs<Walk, 1, 1, false>(rest, count, lane, lanes, add, in...);
  return state;
}

}  // namespace gridstride::detail

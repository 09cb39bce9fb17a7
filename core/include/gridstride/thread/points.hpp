// A GPU's direct strategy for folds over all pairs of short rows, such as points in space:
//   out[i] = fold over j of (op over k of (a[i, k], b[j, k])).
//
// A thread keeps one row of a and the state of its fold, and a block stages one group's rows of b, a tile at a time.
// The thread measures a word of them in registers and folds it there, so nothing is stored for a pair.
#pragma once

#include <gridstride/thread/fused_tile.hpp>
#include <gridstride/thread/takers.hpp>

namespace gridstride::detail {

/// Long steps and repairs outweigh what this strategy spares.
template <class Problem>
concept FoldsPoints =
    !Costly<typename Problem::Operation> && !AlwaysSuspects<typename Problem::Operation, typename Problem::Element> &&
    !std::same_as<decltype(Problem::sink), FilterSink>;

/// One row of a by a word of b's.
template <class T>
struct WordShape : FusedMicroShape<T> {
  static constexpr int a_width = 1;
  static constexpr int a_panels = 1;
  static constexpr int b_panels = 4;
};

template <class Problem>
struct PointsJob {
  using T = typename Problem::Element;
  using Word = MicroTile<WordShape<T>, T>;
  static constexpr int word_pitch = totals_pitch<WordShape<T>>(Word::columns);
  static constexpr int min_blocks = points_blocks(sizeof(T));

  Problem problem;
  PairsTiling tiling;
  UsualValues<T> usual;

  /// A word for each thread, both stages, and a counter.
  GRIDSTRIDE_FUNCTION int scratch_size() const { return points_threads * (word_pitch + 2 * tiling.depth) + 1; }
};

/// Puts a row, or zeros if there is none, in this thread's place of a stage. Returns whether it is unusual.
template <class Job, class T>
GRIDSTRIDE_FUNCTION bool stage_point(const Job& job, const Matrix<const T>& rows, const RowFrame* frames, Index row,
                                     T* place) {
  using Op = decltype(job.problem.op);
  bool unusual = false;
  for (int k = 0; k < job.tiling.depth; ++k) {
    T value = 0;
    if (row < rows.rows) {
      value = rows(row, k);
      if constexpr (std::same_as<Op, HalfChord>) value = static_cast<T>(frames[row](value));
    }
    if constexpr (Suspects<Op, T>) unusual |= !job.usual.contains(value);
    place[k * points_threads] = value;
  }
  return unusual;
}

/// What a thread knows of the tile of b that is staged.
template <class T>
struct StagedPoints {
  const T* own;  // Its row of a.
  const T* others;
  T* word;  // Where it can pick a word's totals by number.
  Index row;
  Index left;
  bool unusual;
};

template <class Job, class T, class Taker>
GRIDSTRIDE_FUNCTION void measure_points(const Job& job, const StagedPoints<T>& staged, Taker& taker) {
  using Word = typename Job::Word;
  using Op = decltype(job.problem.op);
  constexpr int width = WordShape<T>::width;
  const auto& problem = job.problem;
  const Finisher<Op> finisher{problem.op, problem.a.columns, false};
  const int count = clipped(staged.left, points_threads, problem.b.rows);
  const Index gap = taker.skipped() - staged.left;
  const int skipped = gap >= 0 && gap < count ? static_cast<int>(gap) : -1;
  taker.start_tile(staged.left);
  GRIDSTRIDE_ROLLED
  for (int first = 0; first < count; first += Word::columns) {
    Word word;
    word.reset(problem.op);
    GRIDSTRIDE_ROLLED
    for (int k = 0; k < job.tiling.depth; ++k)
      word.step(problem.op, staged.own + k * points_threads, 0, staged.others + k * points_threads + first, width, k);

    constexpr unsigned whole = (1U << Word::columns) - 1;
    unsigned singles = whole >> gridstride::max(first + Word::columns - count, 0);
    if (skipped >= first && skipped < first + Word::columns) singles ^= 1U << (skipped - first);
    if (singles == whole && !staged.unusual) singles = taker.offer(word, finisher, staged.left + first);
    if (singles == 0) continue;
    word.flush(problem.op, staged.word, 0, 0, width, true);
    for (; singles != 0; singles &= singles - 1) {
      const T total = staged.word[trailing_zeros(singles)];
      const Index other = staged.left + first + trailing_zeros(singles);
      T distance = finisher(total);
      if constexpr (Suspects<Op, T>) {
        if (staged.unusual && problem.op.suspect(total))
          distance = careful_distance(problem.op, problem.a.row(staged.row), problem.b.row(other), problem.a.columns);
      }
      taker.take(distance, other);
    }
  }
}

template <Team Block, class Job, class T>
GRIDSTRIDE_FUNCTION void fold_points(const Block& team, const Job& job, T* scratch) {
  const auto& problem = job.problem;
  const PairsTiling& tiling = job.tiling;
  T* others = scratch + points_threads * Job::word_pitch;
  T* own = others + points_threads * tiling.depth + team.rank();
  int* unusual_rows = reinterpret_cast<int*>(others + 2 * points_threads * tiling.depth);
  if (team.rank() == 0) *unusual_rows = 0;
  int counted = 0;
  for_each_unit(team, tiling.row_tiles * tiling.groups, [&](Index unit) {
    const Quotient place = divide(unit, tiling.groups);
    const Index row = place.whole * points_threads + team.rank();
    const bool real = row < problem.a.rows;
    const bool unusual = stage_point(job, problem.a, problem.a_frames, row, own);
    problem.sink.visit([&](const auto& sink) {
      auto taker = taker_for(sink, real ? row : -1, place.rest);
      Index turn = 0;
      for (Index round = 0; round < tiling.rounds; ++round) {
        const Index left = (turn * tiling.groups + place.rest) * points_threads;
        turn += turn + tiling.leap < tiling.rounds ? tiling.leap : tiling.leap - tiling.rounds;
        team.barrier();  // All have left the last tile, and read the counter.
        if (stage_point(job, problem.b, problem.b_frames, left + team.rank(), others + team.rank()))
          take_number(unusual_rows);
        team.barrier();  // This tile is staged.
        const int before = counted;
        if constexpr (Suspects<decltype(problem.op), T>) counted = *unusual_rows;
        if (!real || left >= problem.b.rows) continue;
        T* word = scratch + team.rank() * Job::word_pitch;
        measure_points(job, StagedPoints<T>{own, others, word, row, left, unusual || counted != before}, taker);
      }
      if (real) taker.finish(problem.b.rows);
    });
  });
}

}  // namespace gridstride::detail

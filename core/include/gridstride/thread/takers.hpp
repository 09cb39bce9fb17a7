// A taker is one thread's part of a sink that folds rows, in registers. It is offered a word of totals at a time, and
// answers with a bit for each whose distance it wants to take singly.
#pragma once

#include <gridstride/thread/distance_sinks.hpp>

namespace gridstride::detail {

template <class Reducer, class T>
class FoldTaker {
  using State = typename Fold<Reducer, T>::State;

 public:
  GRIDSTRIDE_FUNCTION FoldTaker(const ReduceSink<Reducer, T>& sink, Index row, Index group)
      : sink_(sink), row_(row), group_(group), kept_(sink.fold.identity()), state_(kept_) {}

  GRIDSTRIDE_FUNCTION Index skipped() const { return sink_.skips_self ? row_ : -1; }

  /// Each tile starts afresh: steps must come in order of position, and long sums must not drift.
  GRIDSTRIDE_FUNCTION void start_tile(Index /*left*/) {
    kept_ = sink_.fold.merge(kept_, state_);
    state_ = sink_.fold.identity();
  }

  template <class Word, class Finish>
  GRIDSTRIDE_FUNCTION unsigned offer(const Word& word, const Finish& finisher, Index first) {
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < Word::columns; ++j) take(finisher(word.at(0, j)), first + j);
    return 0;
  }

  GRIDSTRIDE_FUNCTION void take(T distance, Index position) { state_ = sink_.fold.step(state_, position, distance); }

  GRIDSTRIDE_FUNCTION void finish(Index positions) const {
    const State all = sink_.fold.merge(kept_, state_);
    if (sink_.states == nullptr) {
      sink_.out[row_] = sink_.fold.finish(all, positions - Index{sink_.skips_self});
    } else {
      sink_.states[group_ * sink_.rows + row_] = all;
    }
  }

 private:
  const ReduceSink<Reducer, T>& sink_;
  Index row_;
  Index group_;
  State kept_;
  State state_;
};

template <class T>
class HeapTaker {
 public:
  GRIDSTRIDE_FUNCTION HeapTaker(const NeighbourSink<T>& sink, Index query, Index group)
      : sink_(sink), query_(query), first_(group * sink.answers.k()) {
    for (int place = 0; query >= 0 && place < sink.answers.k(); ++place) sink.heaps.set(query, first_ + place, worst_);
  }

  GRIDSTRIDE_FUNCTION Index skipped() const {
    return sink_.answers.skips_self ? query_ + sink_.answers.self_shift : -1;
  }
  GRIDSTRIDE_FUNCTION void start_tile(Index left) { limit_ = limit_to_beat(worst_, left); }

  template <class Word, class Finish>
  GRIDSTRIDE_FUNCTION unsigned offer(const Word& word, const Finish& finisher, Index /*first*/) const {
    const T limit = finisher.rough_limit(limit_);
    unsigned passing = 0;
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < Word::columns; ++j) passing |= unsigned{!(finisher.rough(word.at(0, j)) > limit)} << j;
    return passing;
  }

  GRIDSTRIDE_FUNCTION void take(T distance, Index row) {
    const Neighbour<T> entry{distance, row};
    if (!entry.before(worst_)) return;
    worst_ = replace_worst(sink_.heaps, query_, first_, sink_.answers.k(), entry);
    limit_ = relaxed_min(limit_, worst_.distance);
  }

  GRIDSTRIDE_FUNCTION void finish(Index /*positions*/) const {}

 private:
  const NeighbourSink<T>& sink_;
  Index query_;
  Index first_;
  Neighbour<T> worst_ = Neighbour<T>::none();
  T limit_ = highest<T>;
};

// A thread without a row has row -1.

template <class Reducer, class T>
GRIDSTRIDE_FUNCTION FoldTaker<Reducer, T> taker_for(const ReduceSink<Reducer, T>& sink, Index row, Index group) {
  return {sink, row, group};
}

template <class T>
GRIDSTRIDE_FUNCTION HeapTaker<T> taker_for(const NeighbourSink<T>& sink, Index row, Index group) {
  return {sink, row, group};
}

}  // namespace gridstride::detail

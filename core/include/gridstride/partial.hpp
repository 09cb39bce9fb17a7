// Reductions of data that comes in parts, such as chunks of a stream or the rows of several processes.
#pragma once

#include <gridstride/ops/operation.hpp>

namespace gridstride {

/// The reduction Op over elements of type T, stopped before its last step. Any reducing call takes it, and gives a
/// Partial for each result. Partials are plain bytes that can be joined, in kernels too, with no loss of accuracy.
template <class Op, class T>
requires Reduction<Op, T>
class Unfinished {
  using Fold = detail::Fold<Op, T>;
  using State = typename Fold::State;
  using Value = typename Fold::Value;

 public:
  struct Partial {
    State state;
    Index count;  ///< Of the elements.
  };

  /// Whether Op looks at where an element is, as ArgMin does.
  static constexpr bool positional = !detail::StepsWith<typename Fold::Safe, State, Value>;

  /// `first` is the position of this part's first element in the whole.
  explicit Unfinished(const Op& op, Index first = 0) : fold_(op), first_(first) {}

  GRIDSTRIDE_FUNCTION Partial join(const Partial& x, const Partial& y) const {
    return {fold_.merge(x.state, y.state), x.count + y.count};
  }
  GRIDSTRIDE_FUNCTION ResultOf<Op, T> result(const Partial& partial) const {
    return fold_.finish(partial.state, partial.count);
  }

  // The members of an operation.
  template <class>
  using Work = Value;
  static constexpr bool costly = detail::Costly<typename Fold::Safe>;

  template <class>
  GRIDSTRIDE_FUNCTION State identity() const {
    return fold_.identity();
  }
  GRIDSTRIDE_FUNCTION State step(const State& state, Value x) const requires(!positional) {
    return fold_.step(state, 0, x);
  }
  GRIDSTRIDE_FUNCTION State step(const State& state, Value x, Index position) const requires positional {
    return fold_.step(state, first_ + position, x);
  }
  GRIDSTRIDE_FUNCTION State merge(const State& x, const State& y) const { return fold_.merge(x, y); }
  GRIDSTRIDE_FUNCTION Partial finish(const State& state, Index count) const { return {state, count}; }

 private:
  Fold fold_;
  Index first_;
};

}  // namespace gridstride

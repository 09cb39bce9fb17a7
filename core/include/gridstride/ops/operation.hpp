// What an operation is, and Fold, the form in which the stream and rows engines use one.
//
// An operation has four const members, generic in the value type V:
//   identity<V>()           the state of no elements
//   step(state, x...)       adds one element, or one pair; may take a last `Index position`
//   merge(state, state)     associative and commutative
//   finish(state)           the result; may take a last `Index count`
// It may also declare
//   template <class T> using Work   the type that elements become before `step`; by default float becomes double
//   careful()                       an equivalent operation that cannot overflow or underflow in double
//   static constexpr bool costly    `step` is long, so loops over it are not unrolled
//   static constexpr bool commutes  `step` does not care which of a pair is which
#pragma once

#include <gridstride/base/simd.hpp>

namespace gridstride {
namespace detail {

template <class T>
using Widened = std::conditional_t<std::same_as<T, float>, double, T>;

template <class Op, class T>
struct WorkOf {
  using type = Widened<T>;
};
template <class Op, class T>
requires requires { typename Op::template Work<T>; }
struct WorkOf<Op, T> {
  using type = typename Op::template Work<T>;
};
template <class Op, class T>
using Work = typename WorkOf<Op, T>::type;

template <class Op, class V>
using StateOf = decltype(std::declval<const Op&>().template identity<V>());

template <class Op, class State, class... V>
concept StepsWith = requires(const Op& op, State state, V... values) {
  { op.step(state, values...) } -> std::convertible_to<State>;
};

template <class Op, class V, class... Values>
concept OperationOn = std::is_trivially_copyable_v<StateOf<Op, V>> &&
    (StepsWith<Op, StateOf<Op, V>, Values...> ||
     StepsWith<Op, StateOf<Op, V>, Values..., Index>)&&requires(const Op& op, StateOf<Op, V> state) {
  { op.merge(state, state) } -> std::convertible_to<StateOf<Op, V>>;
  requires requires { op.finish(state); } || requires {
    op.finish(state, Index{});
  };
};

// Optional members are found through named concepts: nvcc misjudges some requires-expressions inside functions.
template <class Op, class State>
concept FinishesAlone = requires(const Op& op, State state) {
  op.finish(state);
};
template <class Op>
concept HasCareful = requires(const Op& op) {
  op.careful();
};
template <class Op>
concept AlwaysCareful = Op::always_careful;
template <class Op>
concept Costly = Op::costly;
template <class Op>
concept Commutes = Op::commutes;

template <class Op, class State, class... V>
GRIDSTRIDE_FUNCTION State step(const Op& op, const State& state, [[maybe_unused]] Index position, const V&... values) {
  if constexpr (StepsWith<Op, State, V...>) {
    return op.step(state, values...);
  } else {
    return op.step(state, values..., position);
  }
}

template <class Op, class State>
GRIDSTRIDE_FUNCTION auto finish(const Op& op, const State& state, [[maybe_unused]] Index count) {
  if constexpr (FinishesAlone<Op, State>) {
    return op.finish(state);
  } else {
    return op.finish(state, count);
  }
}

/// Squares and products of floats cannot leave the range of double, so only doubles need the careful form,
/// unless the operation says otherwise.
template <class T, class Op>
GRIDSTRIDE_FUNCTION auto safe_form(const Op& op) {
  if constexpr (HasCareful<Op> && (std::same_as<T, double> || AlwaysCareful<Op>)) {
    return op.careful();
  } else {
    return op;
  }
}

/// An operation bound to the element type T.
template <class Op, class T>
struct Fold {
  using Safe = decltype(safe_form<T>(std::declval<Op>()));
  using Value = Work<Safe, T>;
  using State = StateOf<Safe, Value>;
  using Finished = decltype(detail::finish(std::declval<Safe>(), std::declval<State>(), 0));
  using Result = std::conditional_t<std::same_as<T, float> && std::same_as<Finished, double>, float, Finished>;

  static constexpr bool maps = false;  // Whether `step` changes the elements before the operation sees them.
  Safe op;

  GRIDSTRIDE_FUNCTION explicit Fold(const Op& operation) : op(safe_form<T>(operation)) {}
  GRIDSTRIDE_FUNCTION State identity() const { return op.template identity<Value>(); }
  template <class... Elements>
  GRIDSTRIDE_FUNCTION State step(const State& state, Index position, const Elements&... elements) const {
    return detail::step(op, state, position, static_cast<Value>(elements)...);
  }
  GRIDSTRIDE_FUNCTION State merge(const State& a, const State& b) const { return op.merge(a, b); }
  GRIDSTRIDE_FUNCTION Result finish(const State& state, Index count) const {
    return static_cast<Result>(detail::finish(op, state, count));
  }
};

}  // namespace detail

/// An operation over single elements of type T.
template <class Op, class T>
concept Reduction = detail::OperationOn<Op, detail::Work<Op, T>, detail::Work<Op, T>>;

/// An operation over pairs of elements of type T.
template <class Op, class T>
concept Metric = detail::OperationOn<Op, detail::Work<Op, T>, detail::Work<Op, T>, detail::Work<Op, T>>;

/// An operation that the pairs engine can run on T: its state is one value, and it works on vectors too.
template <class Op, class T>
concept PairOperation = detail::OperationOn<Op, T, T, T> && std::same_as<detail::StateOf<Op, T>, T> &&
    std::same_as<detail::StateOf<Op, Simd<T, 16 / sizeof(T)>>, Simd<T, 16 / sizeof(T)>> &&
    detail::OperationOn<Op, Simd<T, 16 / sizeof(T)>, Simd<T, 16 / sizeof(T)>, Simd<T, 16 / sizeof(T)>>;

#define GRIDSTRIDE_PAIR_OPERATION_HELP                                                                     \
  "gridstride: a metric or semiring needs four const member templates over a value type V: V identity(), " \
  "V step(V state, V a, V b), V merge(V, V) and V finish(V)"

/// What reducing elements of type T with Op gives.
template <class Op, class T>
using ResultOf = typename detail::Fold<Op, T>::Result;

}  // namespace gridstride

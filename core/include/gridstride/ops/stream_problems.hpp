// What the stream engine is asked to do: visit every point of a space of planes x rows x columns.
#pragma once

#include <gridstride/base/strided.hpp>
#include <gridstride/base/tuple.hpp>
#include <gridstride/ops/precompiled.hpp>
#include <gridstride/ops/reductions.hpp>

namespace gridstride::detail {

struct StreamSpace {
  Index planes;
  Index rows;
  Index columns;
  bool transposing;  // Some operand is contiguous along the rows, not the columns.

  GRIDSTRIDE_FUNCTION Index size() const { return planes * rows * columns; }
};

struct StreamPoint {
  Index plane;
  Index row;
  Index column;
};

/// The value at a point is its offset.
struct Counter {
  using Value = Index;
  Index stride[3];

  GRIDSTRIDE_FUNCTION Count line(const StreamPoint& start) const {
    return {start.plane * stride[0] + start.row * stride[1] + start.column * stride[2], stride[2]};
  }
};

template <class T>
struct Operand {
  using Value = std::remove_const_t<T>;
  T* data;
  Counter offsets;

  GRIDSTRIDE_FUNCTION Line<T> line(const StreamPoint& start) const {
    const Count offset = offsets.line(start);
    return {data + offset.first, offset.stride};
  }
};

/// out = f(in...)
template <class F, class Out, class... In>
struct MapProblem {
  StreamSpace space;
  F f;
  Operand<Out> out;
  Tuple<In...> in;
  bool in_place;
};

/// f(index...)
template <class F, class... Indices>
struct ForEachProblem {
  StreamSpace space;
  F f;
  Tuple<Indices...> in;
};

/// Stands for f where the operation takes the elements as they are.
struct Unmapped {};

template <class F, class First, class... In>
struct MappedType {
  using type = std::remove_cvref_t<std::invoke_result_t<const F&, typename First::Value, typename In::Value...>>;
};
template <class First, class... In>
struct MappedType<Unmapped, First, In...> {
  using type = typename First::Value;
};

/// *out = op over f(in...)
template <class F, class Op, class... In>
struct ReduceProblem {
  using Base = Fold<Op, typename MappedType<F, In...>::type>;
  using State = typename Base::State;
  using Result = typename Base::Result;

  struct MappedFold : Base {
    static constexpr bool maps = !std::same_as<F, Unmapped>;
    F f;

    template <class... Elements>
    GRIDSTRIDE_FUNCTION State step(const State& state, Index position, const Elements&... elements) const {
      if constexpr (std::same_as<F, Unmapped>) {
        return Base::step(state, position, elements...);
      } else {
        return Base::step(state, position, f(elements...));
      }
    }
  };

  StreamSpace space;
  MappedFold fold;
  Counter positions;
  Tuple<In...> in;
  Result* out;
};

struct Copy {
  template <class T>
  GRIDSTRIDE_FUNCTION T operator()(T x) const {
    return x;
  }
};

struct Add {
  template <class T>
  GRIDSTRIDE_FUNCTION T operator()(T a, T b) const {
    return a + b;
  }
};

template <class T>
struct Axpy {
  T alpha;
  GRIDSTRIDE_FUNCTION T operator()(T x, T y) const { return gridstride::fma(alpha, x, y); }
};

template <class T>
using In = Operand<const T>;

#define GRIDSTRIDE_MAPS_OF(X, T) \
  X(MapProblem<Copy, T, In<T>>) X(MapProblem<Add, T, In<T>, In<T>>) X(MapProblem<Axpy<T>, T, In<T>, In<T>>)
#define GRIDSTRIDE_REDUCTIONS_OF(X, T)      \
  X(ReduceProblem<Unmapped, Sum, In<T>>)    \
  X(ReduceProblem<Unmapped, Min, In<T>>)    \
  X(ReduceProblem<Unmapped, Max, In<T>>)    \
  X(ReduceProblem<Unmapped, ArgMin, In<T>>) \
  X(ReduceProblem<Unmapped, ArgMax, In<T>>) X(ReduceProblem<Unmapped, Dot, In<T>, In<T>>)
#define GRIDSTRIDE_STATISTICS_OF(X, T)    \
  X(ReduceProblem<Unmapped, Mean, In<T>>) \
  X(ReduceProblem<Unmapped, Variance, In<T>>) X(ReduceProblem<Unmapped, Norm, In<T>>)
#define GRIDSTRIDE_REAL_STREAM_PROBLEMS(X, T) \
  GRIDSTRIDE_MAPS_OF(X, T) GRIDSTRIDE_REDUCTIONS_OF(X, T) GRIDSTRIDE_STATISTICS_OF(X, T)
#define GRIDSTRIDE_INTEGER_STREAM_PROBLEMS(X, T) GRIDSTRIDE_MAPS_OF(X, T) GRIDSTRIDE_REDUCTIONS_OF(X, T)
#define GRIDSTRIDE_STREAM_PROBLEMS(X)        \
  GRIDSTRIDE_REAL_STREAM_PROBLEMS(X, float)  \
  GRIDSTRIDE_REAL_STREAM_PROBLEMS(X, double) \
  GRIDSTRIDE_INTEGER_STREAM_PROBLEMS(X, std::int32_t) GRIDSTRIDE_INTEGER_STREAM_PROBLEMS(X, std::int64_t)

GRIDSTRIDE_STREAM_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail

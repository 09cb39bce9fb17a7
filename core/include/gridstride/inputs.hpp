// The inputs of a stream call: Views, repeated rows and columns, and index ranges.
#pragma once

#include <gridstride/context.hpp>
#include <gridstride/ops/stream_space.hpp>
#include <gridstride/views.hpp>

#include <tuple>

namespace gridstride {

/// A vector repeated along `Axis` of a matrix.
template <class View, int Axis>
struct Repeated {
  View vector;
};

/// vector(j) at every (i, j).
template <class View>
requires Kokkos::is_view_v<View> &&(View::rank() == 1) Repeated<View, 0> as_row(const View& vector) { return {vector}; }

/// vector(i) at every (i, j).
template <class View>
requires Kokkos::is_view_v<View> &&(View::rank() == 1) Repeated<View, 1> as_column(const View& vector) {
  return {vector};
}

struct Indices {
  Index count;
};

/// The values 0 to count - 1, as a vector that takes no memory.
inline Indices indices(Index count) {
  if (count < 0) throw Error("indices", "count is " + std::to_string(count) + " but may not be negative");
  return {count};
}

template <class... Sources>
struct Inputs {
  std::tuple<Sources...> sources;
};

/// Several inputs, whose elements a functor receives in this order.
template <class... Sources>
requires(sizeof...(Sources) > 0) Inputs<Sources...> inputs(const Sources&... sources) { return {{sources...}}; }

namespace detail {

template <class Source, class Exec>
inline constexpr bool is_source = ViewFor<Source, Exec>;
template <class View, int Axis, class Exec>
inline constexpr bool is_source<Repeated<View, Axis>, Exec> = ViewFor<View, Exec>;
template <class Exec>
inline constexpr bool is_source<Indices, Exec> = true;
template <class... Sources, class Exec>
inline constexpr bool is_source<Inputs<Sources...>, Exec> = (is_source<Sources, Exec> && ...);

/// An input as the checks see it and as the kernels do.
template <class Form>
struct Source {
  Argument memory;
  Argument shape;
  Form operand;
};

inline Counter counter_of(const Argument& array) { return {{array.stride[0], array.stride[1], array.stride[2]}}; }

template <class View>
requires Kokkos::is_view_v<View> Source<In<ValueOf<View>>> source_of(const char* name, const View& view) {
  const Argument array = argument(name, view);
  return {array, array, {view.data(), counter_of(array)}};
}

template <class View, int Axis>
Source<In<ValueOf<View>>> source_of(const char* name, const Repeated<View, Axis>& repeated) {
  const Argument vector = argument(name, repeated.vector);
  Argument matrix = vector;
  matrix.rank = 2;
  matrix.extent[Axis] = any_extent;
  matrix.extent[1 - Axis] = vector.extent[0];
  matrix.stride[Axis] = 0;
  matrix.stride[1 - Axis] = vector.stride[0];
  return {vector, matrix, {repeated.vector.data(), counter_of(matrix)}};
}

inline Source<Counter> source_of(const char* name, const Indices& range) {
  return {{name, nullptr, 1, 1, {0, 1, 1}, {}}, {name, nullptr, 1, 1, {range.count, 1, 1}, {}}, {{1, 0, 0}}};
}

/// Calls f(sources...), naming them for error messages.
template <class One, class F>
decltype(auto) with_sources(const One& input, const F& f) {
  return f(source_of("the input", input));
}

template <class... Sources, class F>
decltype(auto) with_sources(const Inputs<Sources...>& all, const F& f) {
  return [&]<std::size_t... I>(std::index_sequence<I...>)->decltype(auto) {
    constexpr std::array names{"input 1", "input 2", "input 3", "input 4", "input 5", "input 6", "a later input"};
    return f(source_of(names[std::min(I, names.size() - 1)], std::get<I>(all.sources))...);
  }
  (std::index_sequence_for<Sources...>{});
}

inline Counter* offsets_of(Counter& counter) { return &counter; }
template <class T>
Counter* offsets_of(Operand<T>& operand) {
  return &operand.offsets;
}

}  // namespace detail

/// A View, as_row, as_column, indices, or `inputs` of these, that kernels on Exec can read.
template <class Source, class Exec>
concept InputFor = detail::is_source<Source, Exec>;

}  // namespace gridstride

// Reductions over segments of consecutive rows, and over groups of labelled rows.
// `values` is a vector or a matrix; `out` has its rank, with one row for each segment or group.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/ops/segment_problems.hpp>
#include <gridstride/views.hpp>

namespace gridstride {

/// A vector of 32- or 64-bit integers.
template <class View, class Exec>
concept IntegersFor = VectorFor<View, Exec> && std::integral<ValueOf<View>> &&(sizeof(ValueOf<View>) >= 4);

template <class Values, class Out, class Op>
concept RaggedResult =
    (Values::rank() == 1 || Values::rank() == 2) && Holding<Out, Values::rank(), ResultOf<Op, ValueOf<Values>>>;

namespace detail {

template <class View>
Integers integers_of(const View& view) {
  using I = ValueOf<View>;
  using Kind = Integers::Kind;
  const auto line = input_of(view);
  return {line.data, line.rows, line.row_stride,
          sizeof(I) == 8        ? Kind::int64
          : std::is_signed_v<I> ? Kind::int32
                                : Kind::uint32};
}

template <class Values, class Out>
void require_ragged_output(const char* call, const Values& values, const Argument& keys, Index rows, const Out& out) {
  const Argument input = argument("values", values);
  if constexpr (Values::rank() == 1) {
    require_shape(call, argument("out", out), {rows}, {keys});
  } else {
    require_shape(call, argument("out", out), {rows, input.extent[1]}, {input, keys});
  }
  require_apart(call, argument("out", out), {input, keys});
}

template <class Exec, class Values, class Labels, class Out, class Op>
void run_groups(const Call<Exec>& call, const Values& values, const Labels& labels, const Out& out,
                const Line<Index>& counts, const Op& op) {
  using T = ValueOf<Values>;
  const auto rows = input_of(values);
  const auto groups = static_cast<Index>(out.extent(0));
  require_shape(call.name, argument("labels", labels), {rows.rows}, {argument("values", values)});
  require_ragged_output(call.name, values, argument("labels", labels), groups, out);
  constexpr Index max_groups = highest<std::uint32_t>;
  if (groups > max_groups) {
    throw Error(call.name,
                describe(argument("out", out)) + " but there may be at most " + std::to_string(max_groups) + " groups");
  }
  run(call, GroupsProblem<Op, T>{Fold<Op, T>(op), rows, integers_of(labels), matrix_of(out), counts});
}

}  // namespace detail

/// out(s) = op over rows offsets(s) to offsets(s + 1) - 1. An empty segment gives what op makes of no elements.
/// Offsets that `check_offsets` would refuse give meaningless results, but never a stray access.
template <class Exec, ViewFor<Exec> Values, IntegersFor<Exec> Offsets, OutputFor<Exec> Out,
          Reduction<ValueOf<Values>> Op>
requires RaggedResult<Values, Out, Op>
void segment_reduce(Context<Exec>& context, const Values& values, const Offsets& offsets, const Out& out, const Op& op,
                    const Plan& plan = {}) {
  using T = ValueOf<Values>;
  const detail::Call<Exec> call{"segment_reduce", context, plan};
  const detail::Integers bounds = detail::integers_of(offsets);
  detail::require_ragged_output(call.name, values, detail::argument("offsets", offsets),
                                std::max<Index>(bounds.size - 1, 0), out);
  run(call, detail::SegmentsProblem<Op, T>{detail::Fold<Op, T>(op), detail::input_of(values), bounds,
                                           detail::matrix_of(out)});
}

/// Throws Error, naming the first offset at fault, unless they rise or stay level between 0 and `rows`. Waits.
template <class Exec, IntegersFor<Exec> Offsets>
void check_offsets(Context<Exec>& context, const Offsets& offsets, Index rows) {
  detail::run<Exec>({"check_offsets", context, {}},
                    detail::CheckIntegersProblem{"offsets", detail::integers_of(offsets), rows, true});
}

/// out(g) = op over the rows whose label is g. Rows whose label names no row of `out` are left out.
template <class Exec, ViewFor<Exec> Values, IntegersFor<Exec> Labels, OutputFor<Exec> Out,
          Reduction<ValueOf<Values>> Op>
requires RaggedResult<Values, Out, Op>
void group_reduce(Context<Exec>& context, const Values& values, const Labels& labels, const Out& out, const Op& op,
                  const Plan& plan = {}) {
  detail::run_groups<Exec>({"group_reduce", context, plan}, values, labels, out, {}, op);
}

/// The same, and counts(g) = how many rows that is.
template <class Exec, ViewFor<Exec> Values, IntegersFor<Exec> Labels, OutputFor<Exec> Out, OutputFor<Exec> Counts,
          Reduction<ValueOf<Values>> Op>
requires RaggedResult<Values, Out, Op> && Holding<Counts, 1, Index>
void group_reduce(Context<Exec>& context, const Values& values, const Labels& labels, const Out& out,
                  const Counts& counts, const Op& op, const Plan& plan = {}) {
  using detail::argument;
  const detail::Call<Exec> call{"group_reduce", context, plan};
  detail::require_shape(call.name, argument("counts", counts), {static_cast<Index>(out.extent(0))},
                        {argument("out", out)});
  detail::require_apart(call.name, argument("counts", counts),
                        {argument("values", values), argument("labels", labels), argument("out", out)});
  detail::run_groups(call, values, labels, out, detail::line_of(counts), op);
}

/// Throws Error, naming the first label at fault, unless all lie between 0 and `groups` - 1. Waits.
template <class Exec, IntegersFor<Exec> Labels>
void check_labels(Context<Exec>& context, const Labels& labels, Index groups) {
  detail::run<Exec>({"check_labels", context, {}},
                    detail::CheckIntegersProblem{"labels", detail::integers_of(labels), groups - 1, false});
}

}  // namespace gridstride

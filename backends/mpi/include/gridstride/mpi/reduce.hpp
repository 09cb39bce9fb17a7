// Reductions over all ranks' rows, with any operation. Positions, as in ArgMin's result, are global.
#pragma once

#include <gridstride/gridstride.hpp>
#include <gridstride/mpi/communicator.hpp>
#include <gridstride/mpi/folds.hpp>

namespace gridstride::mpi {
namespace detail {

template <class Op>
struct JoinPartials {
  using Partial = typename Op::Partial;
  Op op;

  KOKKOS_FUNCTION Partial operator()(const Versions<Partial>& versions) const {
    Partial joined = versions[0];
    for (int rank = 1; rank < versions.ranks; ++rank) joined = op.join(joined, versions[rank]);
    return joined;
  }
};

template <class Op>
struct FinishPartial {
  Op op;

  KOKKOS_FUNCTION auto operator()(const typename Op::Partial& partial) const { return op.result(partial); }
};

template <class Partial, class Counts>
struct ReadCounts {
  const Partial* partials;
  Index columns;
  Counts counts;

  KOKKOS_FUNCTION void operator()(Index group) const { counts(group) = partials[group * columns].count; }
};

template <class Op>
Index ddof_of([[maybe_unused]] const Op& op) {
  if constexpr (std::same_as<Op, Variance>) {
    return op.ddof;
  } else {
    return 0;
  }
}

/// local(out, op) is the one-process call on `a`, whose positions number `positions`. `check` is that call as the
/// caller gave it. Returns the joined partials.
template <class Exec, class A, class Out, class Op, class Check, class Local>
auto run_reduction(const char* call, Exchange<Exec>& exchange, const A& a, Index positions, const Out& out,
                   const Op& op, const Check& check, const Local& local) {
  using Runs = Unfinished<Op, ValueOf<A>>;
  using Partial = typename Runs::Partial;
  const Terms terms{types_term<ValueOf<A>, Op>(),
                    {"the number of dimensions", A::rank()},
                    {"the number of columns", extent_of(a, 1)},
                    {"the third extent", extent_of(a, 2)},
                    {"the length of out", extent_of(out, 0)},
                    {"ddof", ddof_of(op)}};
  Index first = 0;
  if constexpr (Runs::positional) {
    exchange.together(call, terms, [] {});
    first = exchange.sum_before(positions);
  }
  const Runs runs(op, first);
  Records records{};
  exchange.together(call, terms, [&] {
    exchange.check_as(check);
    records = exchange.make_records(extent_of(out, 0) * extent_of(out, 1), sizeof(Partial));
    local(shaped_like<Partial, Exec>(out, records), runs);
  });
  fold_over_ranks<Partial>(exchange, records, JoinPartials<Runs>{runs});
  gridstride::map(exchange.context(), shaped_like<Partial, Exec>(out, records), out, FinishPartial<Runs>{runs});
  return records.as<const Partial>();
}

template <class Exec, class A, class Out, class Op>
void reduce_into(Exchange<Exec>& exchange, const A& a, const Out& out, const Op& op, const Plan& plan) {
  const auto local = [&](const auto& to, const auto& runs) {
    gridstride::reduce(exchange.context(), a, to, runs, plan);
  };
  run_reduction(
      "mpi::reduce", exchange, a, extent_of(a, 0) * extent_of(a, 1) * extent_of(a, 2), out, op, [&] { local(out, op); },
      local);
}

template <class Exec, class Values, class Labels, class Out, class Op, class Check>
auto reduce_groups(Exchange<Exec>& exchange, const Values& values, const Labels& labels, const Out& out, const Op& op,
                   const Plan& plan, const Check& check) {
  return run_reduction("mpi::group_reduce", exchange, values, extent_of(values, 0), out, op, check,
                       [&](const auto& to, const auto& runs) {
                         gridstride::group_reduce(exchange.context(), values, labels, to, runs, plan);
                       });
}

}  // namespace detail

template <class Exec, ViewFor<Exec> A, OutputFor<Exec> Out, Reduction<ValueOf<A>> Op>
requires Holding<Out, 0, ResultOf<Op, ValueOf<A>>>
void reduce(Communicator<Exec>& world, const A& a, const Out& out, const Op& op, const Plan& plan = {}) {
  detail::reduce_into(world.exchange(), a, out, op, plan);
}

template <class Exec, ViewFor<Exec> A, Reduction<ValueOf<A>> Op>
ResultOf<Op, ValueOf<A>> reduce(Communicator<Exec>& world, const A& a, const Op& op, const Plan& plan = {}) {
  return world.exchange().template returned<ResultOf<Op, ValueOf<A>>>(
      [&](const auto& out) { detail::reduce_into(world.exchange(), a, out, op, plan); });
}

/// out(j) = op over column j of all ranks' rows.
template <class Exec, MatrixFor<Exec> A, OutputFor<Exec> Out, Reduction<ValueOf<A>> Op>
requires Holding<Out, 1, ResultOf<Op, ValueOf<A>>>
void reduce_columns(Communicator<Exec>& world, const A& a, const Out& out, const Op& op, const Plan& plan = {}) {
  const auto local = [&](const auto& to, const auto& runs) {
    gridstride::reduce_axis(world.context(), a, 0, to, runs, plan);
  };
  detail::run_reduction(
      "mpi::reduce_columns", world.exchange(), a, detail::extent_of(a, 0), out, op, [&] { local(out, op); }, local);
}

/// out(g) = op over the rows of all ranks whose label is g.
template <class Exec, ViewFor<Exec> Values, IntegersFor<Exec> Labels, OutputFor<Exec> Out,
          Reduction<ValueOf<Values>> Op>
requires RaggedResult<Values, Out, Op>
void group_reduce(Communicator<Exec>& world, const Values& values, const Labels& labels, const Out& out, const Op& op,
                  const Plan& plan = {}) {
  detail::reduce_groups(world.exchange(), values, labels, out, op, plan,
                        [&] { gridstride::group_reduce(world.context(), values, labels, out, op); });
}

/// The same, and counts(g) = how many rows that is.
template <class Exec, ViewFor<Exec> Values, IntegersFor<Exec> Labels, OutputFor<Exec> Out, OutputFor<Exec> Counts,
          Reduction<ValueOf<Values>> Op>
requires RaggedResult<Values, Out, Op> && Holding<Counts, 1, Index>
void group_reduce(Communicator<Exec>& world, const Values& values, const Labels& labels, const Out& out,
                  const Counts& counts, const Op& op, const Plan& plan = {}) {
  const Index columns = detail::extent_of(values, 1);
  const auto* partials = detail::reduce_groups(world.exchange(), values, labels, out, op, plan, [&] {
    gridstride::group_reduce(world.context(), values, labels, out, counts, op);
    if (columns == 0) throw Error("mpi::group_reduce", "values has 0 columns, but counts need at least 1");
  });
  using Partial = typename Unfinished<Op, ValueOf<Values>>::Partial;
  gridstride::for_each(world.context(), counts.extent(0),
                       detail::ReadCounts<Partial, Counts>{partials, columns, counts});
}

}  // namespace gridstride::mpi

// Means and scatter matrices over all ranks' rows. The ranks first settle the mean. Each then moves its own scatter to
// it, by adding count (own mean - mean)(own mean - mean)', and the scatters are summed.
#pragma once

#include <gridstride/mpi/communicator.hpp>
#include <gridstride/mpi/folds.hpp>

namespace gridstride::mpi {
namespace detail {

struct CountedMean {
  double count;
  double high;
  double low;

  KOKKOS_FUNCTION double minus(const CountedMean& other) const { return (high - other.high) + (low - other.low); }
};

struct CountMeans {
  const double* sums;
  double count;
  CountedMean* means;

  KOKKOS_FUNCTION void operator()(Index column) const {
    means[column] = count == 0 ? CountedMean{} : CountedMean{count, sums[2 * column], sums[2 * column + 1]};
  }
};

/// Measured from the first rank that has rows, an offset in the data cancels nothing and a constant stays exact.
struct AverageMeans {
  KOKKOS_FUNCTION CountedMean operator()(const Versions<CountedMean>& versions) const {
    CountedMean origin{};
    double count = 0;
    double offsets = 0;
    for (int rank = 0; rank < versions.ranks; ++rank) {
      const CountedMean& mean = versions[rank];
      if (mean.count == 0) continue;
      if (count == 0) origin.high = mean.high;
      count += mean.count;
      offsets += mean.count * mean.minus(origin);
    }
    if (count == 0) return origin;
    const auto mean = gridstride::detail::precise_sum(origin.high, offsets / count);
    return {count, mean.high, mean.low};
  }
};

/// This rank's terms of the whole `Moments::sums()`. The means come from one rank alone.
struct Contribute {
  CountMeans own;
  Index columns;
  bool gives_means;
  double* terms;

  KOKKOS_FUNCTION double gap(Index column) const {
    return CountedMean{own.count, own.sums[2 * column], own.sums[2 * column + 1]}.minus(own.means[column]);
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    if (const Index entry = at - 2 * columns; entry >= 0) {
      // The gaps are multiplied first, so the result stays exactly symmetric.
      terms[at] = own.count == 0 ? 0 : own.sums[at] + own.count * (gap(entry / columns) * gap(entry % columns));
    } else {
      terms[at] = !gives_means ? 0 : at % 2 == 0 ? own.means[at / 2].high : own.means[at / 2].low;
    }
  }
};

/// prepare() returns this rank's Moments. whole() is where the result goes.
template <class Exec, class Prepare, class Whole>
void merge_moments(const char* call, Exchange<Exec>& exchange, Terms terms, const Prepare& prepare,
                   const Whole& whole) {
  Context<Exec>& context = exchange.context();
  const Moments<Exec>* own = nullptr;
  Records means{};
  Records sums{};
  exchange.together(call, terms, [&] {
    own = &prepare();
    means = exchange.make_records(own->columns(), sizeof(CountedMean), true);
    sums = exchange.make_records(extent_of(own->sums(), 0), sizeof(double));
  });
  const CountMeans count_means{own->sums().data(), static_cast<double>(own->count()), means.as<CountedMean>()};
  gridstride::for_each(context, means.count, count_means);
  const Index count = exchange.sum(own->count());
  fold_over_ranks<CountedMean>(exchange, means, AverageMeans{});
  gridstride::for_each(context, sums.count,
                       Contribute{count_means, own->columns(), exchange.channel().rank() == 0, sums.as<double>()});
  fold_over_ranks<double>(exchange, sums, SumInDouble{});
  whole().restore(context, count, shaped_like<double, Exec>(own->sums(), sums));
}

/// The Moments of all ranks' `v`, kept in the Communicator. `check` is the one-process call.
template <class Exec, class V, class Check>
const Moments<Exec>& moments_of(const char* call, Communicator<Exec>& world, const V& v, int ddof, const Plan& plan,
                                const Check& check) {
  std::optional<Moments<Exec>>& kept = world.moments();
  const Index columns = extent_of(v, 1);
  const auto prepare = [&]() -> const Moments<Exec>& {
    world.exchange().check_as(check);
    if (!kept || kept->columns() != columns) kept.emplace(world.context(), columns);
    kept->clear();
    kept->add(world.context(), v, plan);
    return *kept;
  };
  merge_moments(call, world.exchange(), {types_term<ValueOf<V>>(), {"the number of columns", columns}, {"ddof", ddof}},
                prepare, [&]() -> Moments<Exec>& { return *kept; });
  return *kept;
}

}  // namespace detail

/// `whole` becomes the Moments of the rows that all ranks' `own` have seen. The two may be one object.
template <class Exec>
void merge(Communicator<Exec>& world, const Moments<Exec>& own, Moments<Exec>& whole) {
  constexpr const char* call = "mpi::merge";
  const auto prepare = [&]() -> const Moments<Exec>& {
    if (whole.columns() == own.columns()) return own;
    throw Error(call, "whole has " + std::to_string(whole.columns()) + " columns but must have " +
                          std::to_string(own.columns()));
  };
  detail::merge_moments(call, world.exchange(), {{"the number of columns", own.columns()}}, prepare,
                        [&]() -> Moments<Exec>& { return whole; });
}

template <class Exec, MatrixFor<Exec> V, OutputFor<Exec> Out>
requires MatrixAtLeast<Out, ValueOf<V>>
void covariance(Communicator<Exec>& world, const V& v, const Out& out, const CovarianceOptions& options = {},
                const Plan& plan = {}) {
  const auto check = [&] { gridstride::covariance(world.context(), v, out); };
  detail::moments_of("mpi::covariance", world, v, options.ddof, plan, check).covariance(world.context(), out, options);
}

template <class Exec, MatrixFor<Exec> V, OutputFor<Exec> Out>
requires MatrixAtLeast<Out, ValueOf<V>>
void correlation(Communicator<Exec>& world, const V& v, const Out& out, const Plan& plan = {}) {
  const auto check = [&] { gridstride::correlation(world.context(), v, out); };
  detail::moments_of("mpi::correlation", world, v, 0, plan, check).correlation(world.context(), out);
}

}  // namespace gridstride::mpi

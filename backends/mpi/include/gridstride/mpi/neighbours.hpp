// Exact nearest neighbours in a base whose rows the ranks share out. A query's record is its list from one rank: k
// indices, then k distances.
#pragma once

#include <gridstride/map.hpp>
#include <gridstride/mpi/communicator.hpp>
#include <gridstride/neighbours.hpp>

#include <limits>

namespace gridstride::mpi {
namespace detail {

/// Records of `k` neighbours each, as the matrices that the one-process calls take.
template <class T, class Exec>
struct Lists {
  static Index record_bytes(Index k) {
    constexpr Index word = sizeof(Index);
    return std::max(k * word + (k * Index{sizeof(T)} + word - 1) / word * word, word);
  }

  char* data;
  Index queries;
  Index k;

  [[nodiscard]] auto indices() const { return field<Index>(data); }
  [[nodiscard]] auto distances() const { return field<T>(data + k * sizeof(Index)); }

  template <class Value>
  auto field(char* start) const {
    return Wrapped<Value**, Exec>(reinterpret_cast<Value*>(start),
                                  Kokkos::LayoutStride(queries, record_bytes(k) / sizeof(Value), k, 1));
  }
};

/// Lays all ranks' lists for a query side by side, in `scratch`, and ranks them.
template <class T, class Exec>
void merge_lists(Context<Exec>& context, const Arrival& arrival, Index k, char* scratch) {
  const Lists<T, Exec> received{arrival.data, arrival.count, k};
  const Lists<T, Exec> joined{scratch, arrival.count, arrival.ranks * k};
  const auto join = [&]<class View>(const View& from, const View& to) {
    using ByRank = Wrapped<ValueOf<View>***, Exec>;
    const auto by_rank = [&](const View& view, Index rank_stride) {
      return ByRank(view.data(), Kokkos::LayoutStride(arrival.count, view.stride(0), arrival.ranks, rank_stride, k, 1));
    };
    gridstride::copy(context, by_rank(from, arrival.pitch * from.stride(0)), by_rank(to, k));
  };
  join(received.indices(), joined.indices());
  join(received.distances(), joined.distances());
  const Lists<T, Exec> none{scratch, arrival.count, 0};
  const Lists<T, Exec> merged{arrival.merged, arrival.count, k};
  gridstride::merge_neighbours(context, joined.indices(), joined.distances(), none.indices(), none.distances(),
                               merged.indices(), merged.distances());
}

/// A hash of the elements and their places, the same for any layout and order of merging.
struct Fingerprint {
  template <class V>
  KOKKOS_FUNCTION std::uint64_t identity() const {
    return 0;
  }
  KOKKOS_FUNCTION std::uint64_t step(std::uint64_t hash, double x, Index position) const {
    constexpr std::uint64_t odd = 0x9E3779B97F4A7C15U;
    const auto stir = [](std::uint64_t bits) { return (bits ^ bits >> 32U) * odd; };
    return hash + stir(stir(stir(Kokkos::bit_cast<std::uint64_t>(x + 0.0)) + static_cast<std::uint64_t>(position)));
  }
  KOKKOS_FUNCTION std::uint64_t merge(std::uint64_t x, std::uint64_t y) const { return x + y; }
  KOKKOS_FUNCTION Index finish(std::uint64_t hash) const { return static_cast<Index>(hash); }
};

template <class Exec, class Op>
Index fingerprint_of_weights(Context<Exec>& /*context*/, const Op& /*metric*/) {
  return 0;
}

template <class Exec, class Op, class View>
Index fingerprint_of_weights(Context<Exec>& context, const Weighted<Op, View>& metric) {
  return gridstride::reduce(context, metric.weights, Fingerprint{});
}

template <class T, class Op>
std::pair<Term, Term> metric_terms([[maybe_unused]] const Op& metric) {
  if constexpr (std::same_as<Op, Minkowski>) {
    return {types_term<T, Op>(), real_term("p", metric.p)};
  } else {
    return {types_term<T, Op>(), real_term("p", 0)};
  }
}

template <class T, class Op, class View>
std::pair<Term, Term> metric_terms(const Weighted<Op, View>& weighted) {
  return {types_term<T, Op, T*>(), metric_terms<T>(weighted.metric).second};
}

}  // namespace detail

/// For each row of `queries`, which are the same on all ranks, the k nearest rows of all ranks' `base`. Indices count
/// through the ranks in order.
template <class Exec, MatrixFor<Exec> Queries, MatrixFor<Exec> Base, OutputFor<Exec> Indices, OutputFor<Exec> Distances,
          class Op>
requires Real<ValueOf<Queries>> && Holding<Base, 2, ValueOf<Queries>> && Holding<Indices, 2, Index> &&
    Holding<Distances, 2, ValueOf<Queries>>
void knn(Communicator<Exec>& world, const Queries& queries, const Base& base, const Indices& indices,
         const Distances& distances, const Op& metric, const NeighbourOptions& options = {}, const Plan& plan = {}) {
  using T = ValueOf<Queries>;
  using Lists = detail::Lists<T, Exec>;
  using detail::extent_of;
  constexpr const char* call = "mpi::knn";
  detail::Exchange<Exec>& exchange = world.exchange();
  Context<Exec>& context = world.context();
  const Index count = extent_of(queries, 0);
  const Index k = extent_of(indices, 1);
  const auto metric_terms = detail::metric_terms<T>(metric);
  const detail::Terms terms{metric_terms.first,
                            metric_terms.second,
                            {"the number of queries", count},
                            {"the number of columns", extent_of(queries, 1)},
                            {"k", k},
                            {"skip_self", options.skip_self},
                            {"index_offset", options.index_offset}};
  // Ranks that each passed queries of their own would get lists that mix them up.
  detail::Term same_queries{"the values of the queries, which must be the same on all ranks", 0, false};
  detail::Term same_weights{"the values of the weights", 0, false};
  exchange.together(call, terms, [&] {
    exchange.check_as([&] { gridstride::knn(context, queries, base, indices, distances, metric, options); });
    same_queries.value = gridstride::reduce(context, queries, detail::Fingerprint{});
    same_weights.value = detail::fingerprint_of_weights(context, metric);
  });

  const Index first = exchange.sum_before(extent_of(base, 0));
  detail::Records records{};
  char* scratch = nullptr;
  Lists own{nullptr, count, k};
  exchange.together(call, {same_queries, same_weights}, [&] {
    // An offset that leaves no room for this rank's rows is for the search to refuse.
    const Index offset = first + std::min(options.index_offset, std::numeric_limits<Index>::max() - first);
    records = exchange.make_records(count, Lists::record_bytes(k));
    scratch = exchange.make_scratch(records.share * Lists::record_bytes(world.size() * k));
    own.data = records.data;
    gridstride::knn(context, queries, base, own.indices(), own.distances(), metric, {options.skip_self, offset}, plan);
  });
  // Ranking takes workspace, so it too can fail on one rank.
  exchange.combine(records, [&](const detail::Arrival& arrival) {
    exchange.together(call, {}, [&] { detail::merge_lists<T>(context, arrival, k, scratch); });
  });
  gridstride::copy(context, own.indices(), indices);
  gridstride::copy(context, own.distances(), distances);
}

}  // namespace gridstride::mpi

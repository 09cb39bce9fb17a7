// Records that merge one by one. A thread takes a record through the ranks in order, so the bits depend neither on
// which rank merges it nor on how MPI moved it.
#pragma once

#include <gridstride/map.hpp>
#include <gridstride/mpi/exchange.hpp>

namespace gridstride::mpi::detail {

/// One record, as each rank has it.
template <class Record>
struct Versions {
  const Record* first;
  Index pitch;
  int ranks;

  KOKKOS_FUNCTION const Record& operator[](int rank) const { return first[rank * pitch]; }
};

template <class Record, class Fold>
struct FoldVersions {
  Arrival arrival;
  Fold fold;

  KOKKOS_FUNCTION void operator()(Index at) const {
    reinterpret_cast<Record*>(arrival.merged)[at] =
        fold(Versions<Record>{reinterpret_cast<const Record*>(arrival.data) + at, arrival.pitch, arrival.ranks});
  }
};

template <class Record, class Exec, class Fold>
void fold_over_ranks(Exchange<Exec>& exchange, const Records& records, const Fold& fold) {
  exchange.combine(records, [&](const Arrival& arrival) {
    gridstride::for_each(exchange.context(), arrival.count, FoldVersions<Record, Fold>{arrival, fold});
  });
}

struct SumInDouble {
  template <class T>
  KOKKOS_FUNCTION T operator()(const Versions<T>& versions) const {
    double sum = versions[0];
    for (int rank = 1; rank < versions.ranks; ++rank) sum += versions[rank];
    return static_cast<T>(sum);
  }
};

/// The records as a View with the extents of `like`.
template <class Record, class Exec, class Like>
auto shaped_like(const Like& like, const Records& records) {
  if constexpr (Like::rank() == 0) {
    return Borrowed<Record, Exec>(records.as<Record>());
  } else if constexpr (Like::rank() == 1) {
    return Borrowed<Record*, Exec>(records.as<Record>(), like.extent(0));
  } else {
    return Borrowed<Record**, Exec>(records.as<Record>(), like.extent(0), like.extent(1));
  }
}

}  // namespace gridstride::mpi::detail

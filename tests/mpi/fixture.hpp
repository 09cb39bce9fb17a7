// Every rank builds the same whole problem, and passes its own rows of it. Tests use EXPECT alone, because a rank that
// left early would keep the others waiting.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <gridstride/mpi/communicator.hpp>

namespace suite {

using gridstride::Index;
namespace mpi = gridstride::mpi;

using Real = long double;
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
using Vector = Kokkos::View<T*>;
template <class T>
using Matrix = Kokkos::View<T**, Kokkos::LayoutRight>;
using Range = std::pair<Index, Index>;

// A matrix's values on the host, row by row, and the same in the default memory space.
template <class T>
struct Table {
  Table(Index rows, Index width, const std::function<double(Index, Index)>& value_at)
      : columns(width), view("table", rows, width) {
    for (Index at = 0; at < rows * width; ++at) values.push_back(static_cast<T>(value_at(at / width, at % width)));
    Kokkos::deep_copy(view, Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::HostSpace>(values.data(), rows, width));
  }

  Real operator()(Index row, Index column) const { return values[row * columns + column]; }
  Matrix<T> rows(Range range) const {
    return Matrix<T>(view.data() + range.first * columns, range.second - range.first, columns);
  }
  Vector<T> elements(Range range) const { return Vector<T>(view.data() + range.first, range.second - range.first); }

  Index columns;
  std::vector<T> values;
  Matrix<T> view;
};

// The elements of a contiguous View, in memory order.
template <class View>
std::vector<gridstride::ValueOf<View>> read(const View& view) {
  using T = gridstride::ValueOf<View>;
  std::vector<T> values(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()),
                    Vector<T>(view.data(), view.size()));
  return values;
}

template <class T>
Matrix<T> filled(Index rows, Index columns, double value) {
  return Table<T>(rows, columns, [value](Index, Index) { return value; }).view;
}

// Within `tolerance` times the largest finite expected value. NaN matches NaN.
template <class T, class Expected>
testing::AssertionResult near(const std::vector<T>& found, const std::vector<Expected>& expected, double tolerance) {
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  Real scale = 0;
  for (const Real value : expected) scale = std::isfinite(value) ? std::max(scale, std::abs(value)) : scale;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Real x = found[i];
    const Real y = expected[i];
    if (x == y || (std::isnan(x) && std::isnan(y)) || std::abs(x - y) <= tolerance * scale) continue;
    return testing::AssertionFailure() << "element " << i << " is " << x << ", not " << y;
  }
  return testing::AssertionSuccess();
}

template <class T>
inline constexpr double tolerance_of = sizeof(T) == 4 ? 2e-6 : 1e-13;

template <class T>
bool same_bits_on_all_ranks(const std::vector<T>& values) {
  const std::string own(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  std::string first = own;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_BYTE, 0, MPI_COMM_WORLD);
  return own == first;
}

class Ranks : public testing::Test {
 public:
  using World = mpi::Communicator<>;

  // Uniform in [low, low + 1), and the same on all ranks.
  template <class T>
  Table<T> random(Index rows, Index columns, double low = 0) {
    return {rows, columns, [&](Index, Index) { return low + std::generate_canonical<double, 53>(engine_); }};
  }

  Range even_share(Index rows) const { return {rows * rank / size, rows * (rank + 1) / size}; }

  // Calls check(world, own rows) for each way to share the rows out and each route that the results can take.
  void for_each_sharing(Index rows, const std::function<void(World&, Range)>& check) {
    const auto uneven = [&](Index r) { return r == size ? rows : rows * (r - 1) * r / (Index{size} * size); };
    const std::pair<const char*, Range> sharings[] = {
        {"even shares", even_share(rows)},
        {"none on the first rank, then more and more", {uneven(rank), uneven(rank + 1)}},
        {"all on the first rank", {rank == 0 ? 0 : rows, rows}}};
    for (const auto& sharing : sharings) {
      SCOPED_TRACE(std::string(sharing.first) + ", rank " + std::to_string(rank));
      check(world, sharing.second);
      SCOPED_TRACE("through the host in small rounds");
      check(staged, sharing.second);
    }
  }

  gridstride::Context<> context;
  World world{context, MPI_COMM_WORLD};
  World staged{context, MPI_COMM_WORLD, {.transport = mpi::Transport::through_host, .round_bytes = 400}};
  const int rank = world.rank();
  const int size = world.size();

 private:
  std::mt19937_64 engine_;
};

}  // namespace suite

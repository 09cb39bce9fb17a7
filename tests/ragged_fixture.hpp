// What the tests of segments and groups share.
#pragma once

#include "calls/ragged_calls.hpp"
#include "support/fixture.hpp"

namespace suite {

using Integers = std::vector<Index>;
using Members = std::vector<Integers>;  // the rows of each segment or group

inline const std::vector<Reduction> ragged_reductions{Reduction::sum,  Reduction::min,      Reduction::max,
                                                      Reduction::mean, Reduction::variance, Reduction::sample_variance};

inline Array integer_array(const Integers& integers, Type type = Type::i64) {
  return tabulated(type, {static_cast<Index>(integers.size())}, [&](Index i) { return integers[i]; });
}

inline Shape with_rows(Shape shape, std::size_t rows) {
  shape[0] = static_cast<Index>(rows);
  return shape;
}

inline Expected per_member(const Array& values, const Members& members, Reduction reduction) {
  Expected expected;
  for (const Integers& rows : members) {
    const Expected columns = reference::reduce_axis(rows_of(values, rows), 0, reduction);
    expected.insert(expected.end(), columns.begin(), columns.end());
  }
  return expected;
}

// The mean of each member's row numbers, weighted by a column's values.
inline Expected centroids(const Array& values, const Members& members) {
  Expected expected;
  for (const Integers& rows : members) {
    for (Index j = 0; j < values.shape[1]; ++j) {
      Real mass = 0;
      Real moment = 0;
      for (const Index row : rows) {
        mass += values(row, j);
        moment += values(row, j) * row;
      }
      expected.push_back({moment / mass, promised_error(values.type) * moment / mass});
    }
  }
  return expected;
}

class Ragged : public BackendTest {
 protected:
  // The library's choice, the two plain strategies, and shares so small that most segments cross one.
  std::vector<Plan> ragged_plans() const {
    const auto on_gpu = [&](int threads) { return session.backend().is_gpu ? threads : 0; };
    using enum Strategy;
    return {{},
            {.strategy = thread_per_segment, .blocks = 3},
            {.strategy = team_per_segment, .blocks = 5, .threads = on_gpu(64)},
            {.strategy = balanced, .threads = on_gpu(32), .items = 1},
            {.strategy = balanced, .blocks = 2, .threads = on_gpu(96), .items = 7},
            {.strategy = balanced, .blocks = 67, .threads = on_gpu(256), .items = 16}};
  }
};

}  // namespace suite

// The reference for distances between rows, from SciPy's definitions.
#pragma once

#include "harness/check.hpp"

namespace gridstride::program {

struct MetricChoice {
  // In the order of --metric's choices.
  enum class Kind {
    euclidean,
    sqeuclidean,
    cityblock,
    chebyshev,
    minkowski,
    cosine,
    correlation,
    canberra,
    hamming,
    dot,
    periodic,
    user_cityblock
  };

  Kind kind = Kind::euclidean;
  double p = 2;
  double box = 0;

  bool takes_weights() const { return kind <= Kind::minkowski; }
  bool is_users() const { return kind >= Kind::periodic; }
};

// The distance between row i of one matrix and row j of another.
using DistanceReference = std::function<Expected(Index i, Index j)>;

// The weights may have no memory.
DistanceReference distance_reference(const MetricChoice& metric, const Array& a, const Array& b, const Array& weights);

}  // namespace gridstride::program

// Distances between rows and between all pairs of rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/session.hpp"

namespace suite {

// The last is an application's own, for f32: the Euclidean distance to the nearest image in a periodic box.
enum class Metric {
  sqeuclidean,
  euclidean,
  cityblock,
  chebyshev,
  minkowski,
  cosine,
  correlation,
  canberra,
  hamming,
  dot,
  periodic
};

// A metric with its settings.
struct Measure {
  Measure(Metric chosen, double setting = 0) : metric(chosen), parameter(setting) {}

  Metric metric;
  double parameter;  // Minkowski's p, or the side of the box
  std::optional<Operand> weights;
  std::vector<Real> weight_values;  // the same on the host, for the references
};

inline std::string name_of(const Measure& measure) {
  const std::vector names{"sqeuclidean", "euclidean", "cityblock", "chebyshev", "minkowski", "cosine",
                          "correlation", "canberra",  "hamming",   "dot",       "periodic"};
  return (measure.weights ? "weighted " : "") + std::string(names[static_cast<int>(measure.metric)]) +
         (measure.parameter == 0 ? "" : " " + std::to_string(measure.parameter));
}

struct Reducer {
  enum class Kind { count_within, gaussian_sum, log_sum_exp };
  Kind kind;
  double parameter;  // the radius, the bandwidth or the scale
};

// Without it, a call takes the pairs within its first set.
using SecondSet = std::optional<Operand>;

namespace call {

// b is a matrix like a, or one row.
void row_distance(const Session& session, const Operand& a, const Operand& b, const Operand& out,
                  const Measure& measure, const Plan& plan = {});
// With one set, `out` is square or condensed.
void pairwise_distance(const Session& session, const Operand& a, const SecondSet& b, const Operand& out,
                       const Measure& measure, const Plan& plan = {});
// Counts are i64. Of the weighted metrics, only cityblock on f32 is compiled.
void pairwise_reduce(const Session& session, const Operand& a, const SecondSet& b, const Operand& out,
                     const Measure& measure, Reducer reducer, const Plan& plan = {});
// ArgMin of the periodic metric. Each row of the i64 matrix `out` is the room for a gridstride::Located, and its second
// column receives the index.
void nearest_in_box(const Session& session, const Operand& a, const SecondSet& b, const Operand& out, double box,
                    const Plan& plan = {});

}  // namespace call
}  // namespace suite

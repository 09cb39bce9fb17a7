// The library's built-in calls, on operands whose type and execution space are run-time values.
#pragma once

#include <string>

#include "calls/distance_calls.hpp"
#include "support/session.hpp"

namespace suite {

enum class Reduction { sum, min, max, argmin, argmax, mean, variance, sample_variance, norm };

inline bool locates(Reduction reduction) { return reduction == Reduction::argmin || reduction == Reduction::argmax; }

inline std::string name_of(Reduction reduction) {
  const std::vector names{"sum", "min", "max", "argmin", "argmax", "mean", "variance", "sample variance", "norm"};
  return names[static_cast<int>(reduction)];
}

struct Scaling {
  double alpha = 1;
  double beta = 0;
};

struct Reduced {
  Real value = 0;
  Index index = -1;  // set by argmin and argmax
};

namespace call {

void copy(const Session& session, const Operand& a, const Operand& out, const Plan& plan = {});
void add(const Session& session, const Operand& a, const Operand& b, const Operand& out, const Plan& plan = {});
void axpy(const Session& session, Real alpha, const Operand& x, const Operand& y, const Plan& plan = {});

Reduced reduce(const Session& session, const Operand& a, Reduction reduction, const Plan& plan = {});
// For argmin and argmax, `out` is the room for a gridstride::Located, which stored_location reads.
void reduce(const Session& session, const Operand& a, const Operand& out, Reduction reduction, const Plan& plan = {});
Reduced stored_location(const Session& session, Type type, const Operand& out);
Real dot(const Session& session, const Operand& a, const Operand& b, const Plan& plan = {});
void dot(const Session& session, const Operand& a, const Operand& b, const Operand& out, const Plan& plan = {});
Real norm(const Session& session, const Operand& a, const Plan& plan = {});
void norm(const Session& session, const Operand& a, const Operand& out, const Plan& plan = {});

void reduce_axis(const Session& session, const Operand& a, int axis, const Operand& out, Reduction reduction,
                 const Plan& plan = {});

void gemm(const Session& session, const Operand& a, const Operand& b, const Operand& c, Scaling scaling = {},
          const Plan& plan = {});

}  // namespace call
}  // namespace suite

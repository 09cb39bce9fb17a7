// Calls with functors and operations of the kind an application writes. Each functor costs a set of kernels to
// compile, so there are few, and most take one element type.
#pragma once

#include "calls/calls.hpp"

namespace suite::call {

// out = a * a + offset, for f32 and f64.
void map_square(const Session& session, const Operand& a, Real offset, const Operand& out, const Plan& plan = {});
// out(i, j) = a(i, j) * row(j) + column(i) - scalar, for f32.
void map_broadcast(const Session& session, const Operand& a, const Operand& row, const Operand& column,
                   const Operand& scalar, const Operand& out, const Plan& plan = {});
// out(i) = a(i) + i / 2, from i32 to f64.
void map_with_index(const Session& session, const Operand& a, const Operand& out, const Plan& plan = {});
// Adds 1 to each element of an i32 array of rank 1 to 3.
void count_visits(const Session& session, const Operand& visits, const Plan& plan = {});

// The greatest abs(a - b) and its position, for f32.
Reduced greatest_gap(const Session& session, const Operand& a, const Operand& b, const Plan& plan = {});
void greatest_gap(const Session& session, const Operand& a, const Operand& b, const Operand& out,
                  const Plan& plan = {});
// How many of the indices 0 to n - 1 are at least `first`.
Index count_indices(const Session& session, Index n, Index first, const Plan& plan = {});
// The mean of i32 values.
Real integer_mean(const Session& session, const Operand& a);

// The sum of abs(a - b) over each row, times `factor`, for f32.
void scaled_cityblock(const Session& session, const Operand& a, const Operand& b, const Operand& out, Real factor,
                      const Plan& plan = {});
// The mean of the positions, weighted by the values, for f64. Its state is a struct.
Real centroid(const Session& session, const Operand& a, const Plan& plan = {});
void centroid(const Session& session, const Operand& a, int axis, const Operand& out, const Plan& plan = {});

}  // namespace suite::call

// Reductions over segments and groups. Values are a vector or a matrix; offsets and labels are i32 or i64.
#pragma once

#include "calls/calls.hpp"

namespace suite::call {

void segment_reduce(const Session& session, const Operand& values, const Operand& offsets, const Operand& out,
                    Reduction reduction, const Plan& plan = {});
void group_reduce(const Session& session, const Operand& values, const Operand& labels, const Operand& out,
                  Reduction reduction, const Plan& plan = {});
// The means of a matrix's groups, and their sizes in i64.
void group_means_and_counts(const Session& session, const Operand& values, const Operand& labels, const Operand& out,
                            const Operand& counts);

void check_offsets(const Session& session, const Operand& offsets, Index rows);
void check_labels(const Session& session, const Operand& labels, Index groups);

// With an application's reduction, on f64 matrices: the mean of the positions, weighted by the values.
void segment_centroids(const Session& session, const Operand& values, const Operand& offsets, const Operand& out,
                       const Plan& plan = {});
void group_centroids(const Session& session, const Operand& values, const Operand& labels, const Operand& out);
// Takes each three floats of dense rows for one element of an application's type, and sums all their parts.
void segment_sums_of_triples(const Session& session, const Operand& values, const Operand& offsets, const Operand& out,
                             const Plan& plan);

}  // namespace suite::call

// What the examples in the docs use without declaring it. Each page includes the library's headers for itself.
#pragma once

#include <cstdint>

#include <Kokkos_Core.hpp>
#include <gridstride/context.hpp>

extern Kokkos::DefaultExecutionSpace exec;
extern gridstride::Context<Kokkos::DefaultExecutionSpace> ctx;

extern Kokkos::View<float**> a, b, c, m, v, chunk, points, centres, queries, base, shard, edges, my_rows;
extern Kokkos::View<float**> distances, more_distances, best_distances;
extern Kokkos::View<float*> x, y, w, out, mean, scale, sums, values, condensed, first, second;
extern Kokkos::View<float> total_on_device;
extern Kokkos::View<std::int64_t**> nearest, more_nearest, best_nearest, predecessors;
extern Kokkos::View<std::int64_t*> offsets, labels, counts;
extern std::int64_t rows, k, n, ldb, nx, ny, nz, first_row;
extern float *a_data, *b_data, *c_data;

bool sums_are_right();

struct MyKernel {
  Kokkos::View<float*> from, to;
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const;
};

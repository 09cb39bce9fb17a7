// Every call, with the kernel templates that a user's own operations need.
#pragma once

#include <gridstride/backends/cuda/kernels.hpp>
#include <gridstride/backends/distances.hpp>
#include <gridstride/backends/groups.hpp>
#include <gridstride/backends/product.hpp>
#include <gridstride/backends/rows.hpp>
#include <gridstride/backends/segments.hpp>
#include <gridstride/covariance.hpp>
#include <gridstride/gemm.hpp>
#include <gridstride/gram.hpp>
#include <gridstride/map.hpp>
#include <gridstride/neighbours.hpp>
#include <gridstride/pairwise.hpp>
#include <gridstride/partial.hpp>
#include <gridstride/rows.hpp>
#include <gridstride/segments.hpp>
#include <gridstride/shortest_paths.hpp>
#include <gridstride/wrap.hpp>

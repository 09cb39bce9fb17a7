// Calls on rows that are spread over the ranks of an MPI communicator, in rank order. Every rank makes the same call
// and gets the whole result, with the same bits.
#pragma once

#include <gridstride/mpi/covariance.hpp>
#include <gridstride/mpi/neighbours.hpp>
#include <gridstride/mpi/products.hpp>
#include <gridstride/mpi/reduce.hpp>

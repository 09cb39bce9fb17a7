// Every operation of the program. To add one, write its header and name it here.
//
// An operation is a struct of static functions; harness/operation.hpp says what most of them give, and copy.hpp is the
// shortest example. Its header must not include Kokkos. Only main.cpp instantiates `call`, where `on` holds
// the Context and makes Views, and the library's function is found through the Context's namespace.
#pragma once

#include "operations/add.hpp"
#include "operations/copy.hpp"
#include "operations/dot.hpp"
#include "operations/gemm.hpp"
#include "operations/gram.hpp"
#include "operations/knn.hpp"
#include "operations/map.hpp"
#include "operations/pairwise.hpp"
#include "operations/ragged.hpp"
#include "operations/reduce.hpp"
#include "operations/row_distance.hpp"
#include "operations/shortest_paths.hpp"

namespace gridstride::program {

template <class Visitor>
void for_each_operation(const Visitor& visit) {
  visit(CopyOperation{});
  visit(AddOperation{});
  visit(MapOperation{});
  visit(DotOperation{});
  visit(ReduceOperation{});
  visit(RowDistanceOperation{});
  visit(GemmOperation{});
  visit(PairwiseOperation{});
  visit(PairwiseReduceOperation{});
  visit(KnnOperation{});
  visit(ShortestPathsOperation{});
  visit(GramOperation{});
  visit(CovarianceOperation{});
  visit(CorrelationOperation{});
  visit(SegmentReduceOperation{});
  visit(GroupReduceOperation{});
}

}  // namespace gridstride::program

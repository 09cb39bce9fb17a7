// The checks that only neighbour searches make. Their messages are built in the library, as strings compile slowly.
#pragma once

#include <gridstride/base/arguments.hpp>

namespace gridstride::detail {

void require_few_neighbours(const char* call, const Argument& indices);

/// Every index of a base of `rows` must fit, once the offset is added.
void require_index_offset(const char* call, Index offset, Index rows);

}  // namespace gridstride::detail

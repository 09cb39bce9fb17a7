#include <gridstride/base/error.hpp>
#include <gridstride/ops/stream_space.hpp>

#include <algorithm>
#include <utility>

namespace gridstride::detail {
namespace {

/// A repeated row or column is described as the vector that it is.
std::string describe_source(Argument source) {
  if (source.rank != 2 || (source.extent[0] != any_extent && source.extent[1] != any_extent)) return describe(source);
  const bool row = source.extent[0] == any_extent;
  return std::string(source.name) + " is a " + (row ? "row" : "column") + " of " +
         std::to_string(source.extent[row ? 1 : 0]);
}

/// Whether dimension d should be walked outside e: the first operand that moves along both decides.
bool lies_outside(std::span<Counter* const> operands, int d, int e) {
  for (const Counter* operand : operands) {
    if (operand->stride[d] != 0 && operand->stride[e] != 0) return operand->stride[d] > operand->stride[e];
  }
  return false;
}

}  // namespace

Extents common_extents(const char* call, std::span<const Argument> arguments) {
  Extents extents{any_extent, any_extent, any_extent};
  std::array<const Argument*, max_rank> witness{};
  for (const Argument& argument : arguments) {
    for (int d = 0; d < max_rank && argument.rank > 0; ++d) {
      if (argument.extent[d] == any_extent) continue;
      if (witness[d] == nullptr) {
        witness[d] = &argument;
        extents[d] = argument.extent[d];
      } else if (extents[d] != argument.extent[d] || witness[d]->rank != argument.rank) {
        throw Error(call, describe_source(argument) + " but " + describe_source(*witness[d]));
      }
    }
  }
  std::ranges::replace(extents, any_extent, 1);
  return extents;
}

StreamSpace arrange(const Extents& extents, std::span<Counter* const> operands, std::size_t in_memory) {
  Extents extent = extents;
  const auto swap_dimensions = [&](int d, int e) {
    std::swap(extent[d], extent[e]);
    for (Counter* operand : operands) std::swap(operand->stride[d], operand->stride[e]);
  };
  const auto sort_dimensions = [&] {
    for (const int d : {0, 1, 0}) {
      if (extent[d] != 1 && (extent[d + 1] == 1 || lies_outside(operands, d + 1, d))) swap_dimensions(d, d + 1);
    }
  };
  sort_dimensions();
  for (const int outer : {0, 1}) {
    const auto continues = [&](const Counter* operand) {
      return operand->stride[outer] == operand->stride[outer + 1] * extent[outer + 1];
    };
    if (std::ranges::all_of(operands, continues)) extent[outer + 1] *= std::exchange(extent[outer], 1);
  }
  if (extent[1] == 1) swap_dimensions(0, 1);

  bool transposing = false;
  for (const Counter* operand : operands.first(in_memory)) {
    for (const int d : {1, 0}) {
      if (transposing || extent[d] <= 1 || operand->stride[d] == 0 || operand->stride[d] >= operand->stride[2])
        continue;
      transposing = true;
      swap_dimensions(d, 1);
    }
  }
  return {extent[0], extent[1], extent[2], transposing};
}

}  // namespace gridstride::detail

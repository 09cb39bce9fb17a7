// Reads a problem's signature off its members, so that no problem has to know about tuning.
#pragma once

#include <gridstride/base/strided.hpp>
#include <gridstride/base/tuple.hpp>
#include <gridstride/ops/operation.hpp>
#include <gridstride/plan/plan_key.hpp>

namespace gridstride::detail {

template <class T>
void note_element(Signature& signature) {
  signature.element = &typeid(T);
  signature.element_bytes = sizeof(T);
}

template <class Op, class T>
void note_fold(Signature& signature, const Fold<Op, T>& /*fold*/) {
  signature.operation = &typeid(Op);
  note_element<T>(signature);
}

inline void note_strides(Signature& signature, Index row_stride, Index column_stride) {
  if (signature.arrays == Signature::max_arrays) return;
  signature.strides[signature.arrays][0] = row_stride;
  signature.strides[signature.arrays++][1] = column_stride;
}

template <class T>
void note_array(Signature& signature, const Matrix<T>& matrix) {
  if (signature.element == nullptr) note_element<T>(signature);
  note_strides(signature, matrix.row_stride, matrix.column_stride);
}

/// An operand of a stream call. Those that only count take no memory, and are left out.
template <class Operand>
void note_array(Signature& signature, [[maybe_unused]] const Operand& operand) {
  if constexpr (requires { operand.data; }) {
    if (signature.element == nullptr) note_element<typename Operand::Value>(signature);
    note_strides(signature, operand.offsets.stride[1], operand.offsets.stride[2]);
  }
}

template <class... Operands>
void note_array([[maybe_unused]] Signature& signature, [[maybe_unused]] const Tuple<Operands...>& operands) {
  if constexpr (sizeof...(Operands) > 0) {
    note_array(signature, operands.first);
    note_array(signature, operands.rest);
  }
}

template <class... Arrays>
void note(Signature& signature, Signature::Kind kind, Index first, Index second, Index third, const Arrays&... arrays) {
  signature = Signature();
  signature.kind = kind;
  signature.extents[0] = first;
  signature.extents[1] = second;
  signature.extents[2] = third;
  (note_array(signature, arrays), ...);
}

/// Fills in all but the call and the variant. A problem that takes no plan, such as a check or a call's last small
/// step, has no signature: the answer is false and `signature` is as it was.
template <class Problem>
bool read_signature([[maybe_unused]] const Problem& problem, [[maybe_unused]] Signature& signature) {
  bool found = true;
  if constexpr (requires { problem.space.planes; }) {
    const auto& space = problem.space;
    note(signature, Signature::Kind::stream, space.planes * space.rows, space.columns, 0, problem.in);
    if constexpr (requires { problem.fold; }) {
      signature.function = &typeid(decltype(problem.fold.f));
      note_fold(signature, problem.fold);
    } else {
      signature.function = &typeid(decltype(problem.f));
      if constexpr (requires { problem.out; }) note_array(signature, problem.out);
    }
  } else if constexpr (requires { problem.sink; }) {
    note(signature, Signature::Kind::pairs, problem.a.rows, problem.b.rows, problem.a.columns, problem.a, problem.b);
    if constexpr (requires { problem.sink.out.row_stride; }) note_array(signature, problem.sink.out);
    signature.operation = &typeid(decltype(problem.op));
    signature.symmetric = problem.a.data == problem.b.data && problem.a.row_stride == problem.b.row_stride;
  } else if constexpr (requires { problem.values.rows + problem.out.rows; }) {
    note(signature, Signature::Kind::segments, problem.values.rows, problem.values.columns, problem.out.rows,
         problem.values);
    note_fold(signature, problem.fold);
  } else if constexpr (requires { problem.out.stride + problem.a.rows; }) {
    note(signature, Signature::Kind::rows, problem.a.rows, problem.a.columns, 0, problem.a, problem.b);
    note_fold(signature, problem.fold);
  } else if constexpr (requires { problem.operands.symmetric; }) {
    const auto& operands = problem.operands;
    note(signature, Signature::Kind::gram, operands.a.rows, operands.a.columns, operands.b.columns, operands.a,
         operands.b);
    signature.symmetric = operands.symmetric;
  } else if constexpr (requires { problem.rows.rows; }) {
    note(signature, Signature::Kind::gram, problem.rows.rows, problem.rows.columns, problem.rows.columns, problem.rows);
    signature.symmetric = true;
  } else if constexpr (requires { problem.weights.rows + problem.distances.rows; }) {
    note(signature, Signature::Kind::paths, problem.weights.rows, 0, 0, problem.distances);
  } else {
    found = false;
  }
  return found;
}

}  // namespace gridstride::detail

#include "operations/all.hpp"

namespace gridstride::program {
namespace {

template <class Op>
Check reference_in_dtype(const Problem& problem) {
  if constexpr (requires { Op::reference(problem); }) {
    return Op::reference(problem);
  } else {
    return with_type(problem.dtype, [&](auto zero) { return Op::template reference<decltype(zero)>(problem); });
  }
}

template <class Op>
Operation erase_type() {
  Operation operation{Op::describe(), Op::input_shapes, Op::result_shape, Op::flops, reference_in_dtype<Op>, Op::peers};
  if constexpr (requires { Op::prepare; }) operation.prepare = Op::prepare;
  if constexpr (requires { Op::generate; }) operation.generate = Op::generate;
  if constexpr (requires { Op::result_dtype; }) operation.result_dtype = Op::result_dtype;
  if constexpr (requires { Op::has_vendor_variant; }) operation.has_vendor_variant = Op::has_vendor_variant;
  return operation;
}

}  // namespace

const std::vector<Operation>& all_operations() {
  static const std::vector<Operation> operations = [] {
    std::vector<Operation> list;
    for_each_operation([&]<class Op>(Op) { list.push_back(erase_type<Op>()); });
    return list;
  }();
  return operations;
}

}  // namespace gridstride::program

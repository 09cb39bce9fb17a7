#include "operations/all.hpp"

namespace gridstride::program {
namespace {

template <class Op>
Check reference_in_dtype(const Problem& problem) {
  return with_type(problem.dtype, [&](auto zero) { return Op::template reference<decltype(zero)>(problem); });
}

}  // namespace

const std::vector<Operation>& all_operations() {
  static const std::vector<Operation> operations = [] {
    std::vector<Operation> list;
    for_each_operation([&]<class Op>(Op) {
      list.push_back(
          {Op::describe(), Op::input_shapes, Op::result_shape, Op::flops, reference_in_dtype<Op>, Op::peers});
    });
    return list;
  }();
  return operations;
}

}  // namespace gridstride::program
